import { useLayoutEffect, useState } from "preact/hooks";
import { latestRevision } from "../data/live";
import { addressWith, adjust, route } from "../data/route";
import { useDebounced } from "../parts/debounce";
import { Icon } from "../parts/icon";
import { number } from "../parts/words";

// The daemon replays its log for each revision that is asked for.
const SETTLE_MS = 150;

/** Chooses the revision to show. Its right end follows the session as it goes on. */
export function RevisionSlider({ shown }: { shown: number }) {
  const { at } = route.value;
  const latest = Math.max(latestRevision.value, shown);
  const [held, setHeld] = useState(at);
  useLayoutEffect(() => setHeld(at), [at]);
  const goSoon = useDebounced((at: string) => adjust({ at }), SETTLE_MS);
  const revision = Number(held) || latest;
  return (
    <>
      <label class="slider">
        Revision
        <input
          type="range"
          aria-label="Revision"
          min={1}
          max={latest}
          value={revision}
          onInput={({ currentTarget: { value } }) => {
            const chosen = Number(value) < latest ? value : "";
            setHeld(chosen);
            goSoon(chosen);
          }}
        />
        <span style={{ minWidth: `${2 * number(latest).length + 3}ch` }}>
          {number(revision)} of {number(latest)}
        </span>
      </label>
      {at && (
        <p class="past open" role="status">
          <Icon name="clock" />
          <span>This is the session as of revision {number(shown)}.</span>
          <a href={addressWith({ at: "" })}>Back to now</a>
        </p>
      )}
    </>
  );
}

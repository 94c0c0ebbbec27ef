// The tab's one watch, and what it tells of the daemon.
import { Code, ConnectError } from "@connectrpc/connect";
import { computed, effect, signal } from "@preact/signals";
import { isAway, sessions } from "./api";
import { token } from "./identity";
import { pause } from "./pause";
import { route, sessionName } from "./route";

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 3000;

/** "locked" is for want of a good token. "polling" is when the daemon answers reads but refuses the watch. */
export const connection = signal<"connecting" | "live" | "away" | "locked" | "polling">("connecting");

/** Goes up whenever what is shown may be out of date. Reads follow it, so no commit needs to be replayed here. */
export const changes = signal(0);

/** The latest revision of the shown session, or 0 until that is known. */
export const latestRevision = signal(0);

/** What the token allows, once that is known. */
export const access = signal<{ author: string; readOnly: boolean } | undefined>(undefined);

export const canWrite = computed(() => access.value?.readOnly === false && !route.value.at);

/** Follows a session, or all of them, until aborted. */
async function follow(session: string, signal: AbortSignal): Promise<void> {
  for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(2 * delay, SLOWEST_RETRY_MS)) {
    try {
      const { author, readOnly } = await sessions.listSessions({ pageSize: 1 }, { signal });
      access.value = { author, readOnly };
      for await (const message of sessions.watch({ session, allSessions: !session }, { signal })) {
        delay = FIRST_RETRY_MS;
        connection.value = "live";
        latestRevision.value = Number((message.session ?? message.positions[0])?.revision ?? 0);
        // The opening message counts too, which catches up with all that came before it.
        if (!message.partial) changes.value++;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (ConnectError.from(error).code === Code.Unauthenticated) connection.value = "locked";
      else connection.value = isAway(error) ? "away" : "polling";
      if (connection.value === "polling") changes.value++;
    }
    await pause(delay);
  }
}

/** Watches what the address names. A browser has six connections to a host, so a hidden tab gives its own up. */
export function followDaemon(): void {
  const hidden = signal(document.hidden);
  document.addEventListener("visibilitychange", () => {
    hidden.value = document.hidden;
  });
  sessionName.subscribe(() => {
    latestRevision.value = 0;
  });
  effect(() => {
    if (hidden.value) return;
    const stop = new AbortController();
    token.value; // A new token starts a new watch.
    follow(sessionName.value, stop.signal);
    return () => stop.abort();
  });
}

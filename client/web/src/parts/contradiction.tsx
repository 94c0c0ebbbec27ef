// A contradiction wherever it is listed. Choosing it opens its panel.
import { type Contradiction, ContradictionStatus, Pattern } from "../data/api";
import { addressWith, route } from "../data/route";
import { Author } from "./author";
import { Badge, markOfContradiction } from "./badge";
import { Id, Statement } from "./belief";
import { capitalised, nameOf } from "./words";

const MOST_SIDES = 4;

/** The attributes of a link that selects a contradiction. */
export function selectingContradiction(id: string) {
  return { href: addressWith({ contradiction: id, belief: "" }), "aria-current": route.value.contradiction === id };
}

export function titleOf({ pattern, refutedId }: Contradiction): string {
  if (refutedId) return "Refutation";
  return pattern ? capitalised(nameOf(Pattern, pattern)) : "Reported conflict";
}

export function ContradictionCards({ contradictions }: { contradictions: Contradiction[] }) {
  return (
    <ul class="cards">
      {contradictions.map((contradiction) => (
        <li key={contradiction.id}>
          <a class="card" {...selectingContradiction(contradiction.id)}>
            <span class="meta">
              <Badge mark={markOfContradiction(contradiction)} />
              <Id id={contradiction.id} />
              <strong>{titleOf(contradiction)}</strong>
              {contradiction.status === ContradictionStatus.INVESTIGATING && (
                <span>
                  <bdi>{contradiction.statusAuthor}</bdi> is looking into it
                </span>
              )}
            </span>
            {contradiction.report && !contradiction.refutedId && <Statement text={contradiction.description} />}
            <span class="sides">
              {contradiction.beliefs.slice(0, MOST_SIDES).map(({ id, author, statement }) => (
                <span key={id} class="side">
                  <span class="meta">
                    <Author name={author} />
                    <Id id={id} />
                  </span>
                  <Statement text={statement} />
                </span>
              ))}
            </span>
            {contradiction.beliefIds.length > MOST_SIDES && (
              <span class="meta">and {contradiction.beliefIds.length - MOST_SIDES} more</span>
            )}
          </a>
        </li>
      ))}
    </ul>
  );
}

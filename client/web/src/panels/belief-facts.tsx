// What befell a belief, and where it came from.
import type { ComponentChild } from "preact";
import type { Belief, Source } from "../data/api";
import { BeliefLink, Id, Statement } from "../parts/belief";
import { selectingContradiction } from "../parts/contradiction";

const joined = (...parts: string[]) => parts.filter(Boolean).join(": ");

function describe({ origin }: Source): string {
  switch (origin.case) {
    case "measurement":
      return joined(origin.value.tool, origin.value.rawValue);
    case "execution":
      return joined(origin.value.function, origin.value.result);
    case "deduction":
      return origin.value.rule;
    case "documentation":
      return origin.value.citation;
    case "assumed":
      return origin.value.reason;
    case "run":
      return joined(origin.value.command.join(" "), `exit status ${origin.value.exitStatus}`);
    default:
      return "";
  }
}

export function BeliefFacts({ belief }: { belief: Belief }) {
  const { retraction, source } = belief;
  const text = (value = "") => (value ? [<Statement key={value} text={value} />] : []);
  const link = (id = "") => (id ? [<BeliefLink key={id} id={id} />] : []);
  const output = source?.origin.case === "run" && source.origin.value.output;
  const facts: Record<string, ComponentChild[]> = {
    "Disputed in": belief.disputedIn.map((id) => (
      <a key={id} {...selectingContradiction(id)}>
        <Id id={id} />
      </a>
    )),
    "Retracted by": text(retraction && joined(retraction.author, retraction.reason)),
    "Replaced by": link(retraction?.replacedBy),
    "Fell with": link(belief.collapsedBy),
    "Outdated by": link(belief.outdatedBy),
    "Reverted by": link(belief.revertedBy),
    Reverts: belief.reverts.flatMap(link),
    "Also seen by": text(belief.confirmedBy.join(", ")),
    Claims: belief.claims.map((claim) => <code key={claim}>{claim}</code>),
    Source: text(source && describe(source)),
  };
  const known = Object.entries(facts).filter(([, values]) => values.length > 0);
  return (
    <>
      {known.length > 0 && (
        <dl class="facts">
          {known.map(([term, values]) => [<dt key={term}>{term}</dt>, <dd key={`${term} value`}>{values}</dd>])}
        </dl>
      )}
      {output && (
        <details>
          <summary>What it printed</summary>
          <pre>{output}</pre>
        </details>
      )}
    </>
  );
}

// A belief wherever it is listed. Choosing it opens its panel.
import type { ComponentChildren } from "preact";
import { BeliefKind } from "../data/api";
import { addressOf, addressWith, route } from "../data/route";
import { Author } from "./author";
import { Badge, type BeliefParts, type Mark, markOfBelief } from "./badge";
import { nameOf } from "./words";

/** The attributes of a link that selects a belief. */
export function selecting(id: string) {
  return { href: addressWith({ belief: id, contradiction: "" }), "aria-current": route.value.belief === id };
}

export const Id = ({ id }: { id: string }) => <bdi class="id">{id}</bdi>;

export const BeliefLink = ({ id }: { id: string }) => (
  <a {...selecting(id)}>
    <Id id={id} />
  </a>
);

/** A user's text, in its own direction and with its line breaks. */
export const Statement = ({ text }: { text: string }) => (
  <span class="statement" dir="auto">
    {text}
  </span>
);

interface CardProps {
  belief: BeliefParts;
  /** The mark that the list's heading has, and that the card need not repeat. */
  implied?: Mark;
  /** Goes on the line of its id. */
  note?: ComponentChildren;
  /** Goes below. */
  children?: ComponentChildren;
}

/** A row of a `.cards` list. */
export function BeliefCard({ belief, implied, note, children }: CardProps) {
  const mark = markOfBelief(belief);
  const { id, session } = belief;
  return (
    <li>
      <a class="card" {...(session ? { href: addressOf({ session, belief: id }) } : selecting(id))}>
        <Statement text={belief.statement} />
        <span class="meta">
          {mark !== implied && <Badge mark={mark} />}
          <Id id={id} />
          {belief.kind ? <span class="kind">{nameOf(BeliefKind, belief.kind)}</span> : null}
          {belief.author && <Author name={belief.author} />}
          {session && (
            <span>
              in <bdi class="session-name">{session}</bdi>
            </span>
          )}
          {note}
        </span>
        {children}
      </a>
    </li>
  );
}

export function BeliefCards({ beliefs }: { beliefs: BeliefParts[] }) {
  return (
    <ul class="cards">
      {beliefs.map((belief) => (
        <BeliefCard key={keyOfBelief(belief)} belief={belief} />
      ))}
    </ul>
  );
}

export const keyOfBelief = (belief: BeliefParts) => `${belief.session}\n${belief.id}`;

export type Tested = { belief?: BeliefParts; evidence?: BeliefParts[] };

/** Beliefs with the evidence that decided each. */
export function TestedCards({ tested, implied }: { tested: Tested[]; implied?: Mark }) {
  return (
    <ul class="cards">
      {tested.map(
        ({ belief, evidence }) =>
          belief && (
            <BeliefCard key={belief.id} belief={belief} implied={implied}>
              {evidence?.map(({ id, statement }) => (
                <span key={id} class="evidence">
                  <Id id={id} />
                  <Statement text={statement} />
                </span>
              ))}
            </BeliefCard>
          ),
      )}
    </ul>
  );
}

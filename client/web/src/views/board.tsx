// Hypotheses and attempts, in a column for each standing.
import { AttemptOutcome, type GetSessionStatusResponse } from "../data/api";
import { addressOfView } from "../data/route";
import { MARKS, type Mark } from "../parts/badge";
import { type Tested, TestedCards } from "../parts/belief";
import { Section } from "../parts/section";
import { number } from "../parts/words";

interface ColumnProps {
  title: string;
  mark: Mark;
  /** Oldest first, as the daemon gives them. */
  tested: Tested[];
  total?: number;
  whenEmpty: string;
}

function LeftOut({ count, kind }: { count: number; kind?: string }) {
  return count > 0 ? (
    <a class="rest" href={addressOfView("beliefs", { kind })}>
      {number(count)} earlier: find them under Beliefs
    </a>
  ) : null;
}

function Column({ title, mark, tested, total = tested.length, whenEmpty }: ColumnProps) {
  return (
    <Section title={title} mark={mark} count={total} level={3}>
      {total > 0 ? <TestedCards tested={tested.toReversed()} implied={mark} /> : <p class="hint">{whenEmpty}</p>}
      <LeftOut count={total - tested.length} />
    </Section>
  );
}

export function Board({ status }: { status: GetSessionStatusResponse }) {
  const attemptsThat = (...outcomes: AttemptOutcome[]) =>
    status.attempts.filter(({ belief }) => belief && outcomes.includes(belief.outcome));
  return (
    <div class="stack">
      <Section title="Hypotheses and assumptions">
        <div class="columns board">
          <Column
            title="Open"
            mark={MARKS.open}
            tested={status.openHypotheses.map((belief) => ({ belief }))}
            total={status.totalOpenHypotheses}
            whenEmpty="Record a possible explanation as a hypothesis."
          />
          <Column
            title="Confirmed"
            mark={MARKS.confirmed}
            tested={status.confirmed}
            total={status.totalConfirmed}
            whenEmpty="Settle a belief with evidence for it, and it moves here."
          />
          <Column
            title="Ruled out"
            mark={MARKS.refuted}
            tested={status.ruledOut}
            total={status.totalRuledOut}
            whenEmpty="Settle a belief with evidence against it, and it moves here."
          />
        </div>
      </Section>
      <Section title="Attempts">
        <div class="columns board">
          <Column
            title="Pending"
            mark={MARKS.pending}
            tested={attemptsThat(AttemptOutcome.PENDING)}
            whenEmpty="Record an action, and an expectation that rests on it."
          />
          <Column
            title="Worked"
            mark={MARKS.worked}
            tested={attemptsThat(AttemptOutcome.WORKED)}
            whenEmpty="An attempt moves here when its expectations are met."
          />
          <Column
            title="Failed or reverted"
            mark={{ ...MARKS.failed, label: "Failed or reverted" }}
            tested={attemptsThat(AttemptOutcome.FAILED, AttemptOutcome.REVERTED)}
            whenEmpty="An attempt moves here when it fails or is undone."
          />
        </div>
        <LeftOut count={status.totalAttempts - status.attempts.length} kind="action" />
      </Section>
    </div>
  );
}

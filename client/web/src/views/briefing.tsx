// What a newcomer needs, most urgent first.
import type { ComponentChildren } from "preact";
import { beliefs, type Conclusion, type GetSessionStatusResponse, SessionState } from "../data/api";
import { useQuery } from "../data/query";
import { addressOfView, scope, type View } from "../data/route";
import { MARKS, type Mark } from "../parts/badge";
import { BeliefCard, BeliefLink, Statement, TestedCards } from "../parts/belief";
import { ContradictionCards } from "../parts/contradiction";
import { Icon } from "../parts/icon";
import { Section } from "../parts/section";
import { Empty } from "../parts/states";
import { number } from "../parts/words";

const MOST_SHOWN = 3;

const latest = <Item,>(oldestFirst: Item[]) => oldestFirst.slice(-MOST_SHOWN).reverse();

/** The first few of a list, and the view that has more. An empty list is left out. */
function Digest(props: { title: string; mark?: Mark; count: number; rest: View; children: ComponentChildren }) {
  return props.count > 0 ? (
    <Section {...props}>
      {props.children}
      {props.count > MOST_SHOWN && (
        <a class="rest" href={addressOfView(props.rest)}>
          {number(props.count - MOST_SHOWN)} more
        </a>
      )}
    </Section>
  ) : null;
}

function Finding({ term, id, text }: { term: string; id?: string; text: string }) {
  return text ? (
    <>
      <dt>{term}</dt>
      <dd>
        <Statement text={text} /> {id && <BeliefLink id={id} />}
      </dd>
    </>
  ) : null;
}

function Findings({ conclusion, doubt, isSolved }: { conclusion: Conclusion; doubt: string; isSolved: boolean }) {
  return (
    <dl class={`findings ${isSolved && !doubt ? "good" : "alarm"}`}>
      <Finding term="Reopened" text={conclusion.reopenedBecause} />
      <Finding term={isSolved ? "Cause" : "Former cause"} id={conclusion.causeId} text={conclusion.cause} />
      <Finding term="Fix" id={conclusion.fixId} text={conclusion.fix} />
      <Finding term="Remaining" text={conclusion.remaining} />
      <Finding term="In doubt" text={doubt} />
    </dl>
  );
}

/** Read on their own, since ranking them in a large session would hold up all the rest. */
function WeakPoints() {
  const { data } = useQuery(beliefs.listWeakPoints, { ...scope.value, pageSize: MOST_SHOWN });
  return data?.weakPoints.length ? (
    <Section title="Most worth a second look">
      <ul class="cards">
        {data.weakPoints.map(
          ({ belief, description }) =>
            belief && (
              <BeliefCard key={belief.id} belief={belief}>
                <span class="evidence">{description}</span>
              </BeliefCard>
            ),
        )}
      </ul>
    </Section>
  ) : null;
}

export function Briefing({ status }: { status: GetSessionStatusResponse }) {
  const conclusion = status.session?.conclusion;
  const isSolved = status.session?.state === SessionState.SOLVED;
  return (
    <div class="stack">
      {conclusion?.causeId && <Findings conclusion={conclusion} doubt={status.conclusionDoubt} isSolved={isSolved} />}
      <p class="next-step">
        <Icon name="next" />
        <strong>Next</strong>
        <Statement text={status.nextStep} />
      </p>
      {status.totalBeliefs === 0 && (
        <Empty title="No beliefs yet">
          They appear here as they are recorded, for example by:
          <code>forge-client belief add "DNS is slow" --kind hypothesis</code>
        </Empty>
      )}
      <Digest
        title="Where beliefs conflict"
        mark={MARKS.disputed}
        count={status.totalOpenContradictions}
        rest="contradictions"
      >
        <ContradictionCards contradictions={status.openContradictions.slice(0, MOST_SHOWN)} />
      </Digest>
      <div class="columns">
        <Digest title="Still open" mark={MARKS.open} count={status.totalOpenHypotheses} rest="board">
          <TestedCards tested={latest(status.openHypotheses).map((belief) => ({ belief }))} implied={MARKS.open} />
        </Digest>
        <Digest title="Ruled out" mark={MARKS.refuted} count={status.totalRuledOut} rest="board">
          <TestedCards tested={latest(status.ruledOut)} implied={MARKS.refuted} />
        </Digest>
        <Digest title="Tried" mark={MARKS.reverted} count={status.totalAttempts} rest="board">
          <TestedCards tested={latest(status.attempts)} />
        </Digest>
      </div>
      <div class="columns">
        <Digest title="Confirmed" mark={MARKS.confirmed} count={status.totalConfirmed} rest="board">
          <TestedCards tested={latest(status.confirmed)} implied={MARKS.confirmed} />
        </Digest>
        <WeakPoints />
      </div>
      <details>
        <summary>The briefing as agents read it</summary>
        <pre>{status.briefing}</pre>
      </details>
    </div>
  );
}

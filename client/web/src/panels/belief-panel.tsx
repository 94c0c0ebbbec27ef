// One belief: what it rests on, its evidence, and what would fall without it.
import type { CallOptions } from "@connectrpc/connect";
import { type Belief, BeliefKind, BeliefState, beliefs, type GetImpactResponse_Affected, stands } from "../data/api";
import { canWrite } from "../data/live";
import { useList, useQuery } from "../data/query";
import { addressOfView, scope } from "../data/route";
import { RestoreForm, RetractForm, SettleForm } from "../forms/belief-forms";
import { ConcludeForm } from "../forms/conclude-form";
import { FormButton } from "../forms/write-form";
import { Author } from "../parts/author";
import { Badge, MARKS, type Mark, markOfBelief } from "../parts/badge";
import { BeliefCard, BeliefCards, Statement } from "../parts/belief";
import { Section } from "../parts/section";
import { Loaded, More } from "../parts/states";
import { Time } from "../parts/time";
import { nameOf, number, percent } from "../parts/words";
import { BeliefFacts } from "./belief-facts";

const MOST_EVIDENCE = 5;

function Actions({ belief }: { belief: Belief }) {
  const isRetracted = belief.state === BeliefState.RETRACTED;
  return (
    <div class="actions">
      {canWrite.value && (
        <>
          {!isRetracted && <FormButton form={<SettleForm belief={belief} />}>Settle</FormButton>}
          <FormButton form={isRetracted ? <RestoreForm belief={belief} /> : <RetractForm belief={belief} />}>
            {isRetracted ? "Restore" : "Retract"}
          </FormButton>
          {stands(belief) && <FormButton form={<ConcludeForm cause={belief} />}>Name as cause</FormButton>}
        </>
      )}
      <a class="button" href={addressOfView("graph", { focus: belief.id })}>
        Focus graph
      </a>
    </div>
  );
}

async function getBeliefs({ ids, ...where }: typeof scope.value & { ids: string[] }, options: CallOptions) {
  const replies = await Promise.all(ids.map((beliefId) => beliefs.getBelief({ ...where, beliefId }, options)));
  return replies.flatMap(({ belief }) => belief ?? []);
}

function Evidence({ title, mark, ids }: { title: string; mark?: Mark; ids: string[] }) {
  const query = useQuery(getBeliefs, { ...scope.value, ids: ids.slice(-MOST_EVIDENCE) });
  return ids.length > 0 ? (
    <Section title={title} mark={mark} count={ids.length} level={3}>
      <Loaded query={query}>{(found) => <BeliefCards beliefs={found} />}</Loaded>
      {ids.length > MOST_EVIDENCE && <p class="hint">These are the latest {MOST_EVIDENCE}. The graph has more.</p>}
    </Section>
  ) : null;
}

function Premises({ belief }: { belief: Belief }) {
  const query = useList(
    beliefs.traceBelief,
    { ...scope.value, beliefId: belief.id },
    (page) => page.beliefs,
    ({ id }) => id,
  );
  const isDirect = (id: string) => belief.dependsOn.some((premise) => premise.id === id);
  return (
    <Loaded query={query}>
      {/* A trace begins with the belief itself. */}
      {({ items: [, ...items], total = 1, showMore }) => (
        <Section title="Rests on" count={total - 1} level={3}>
          {items.length === 0 && <p class="hint">Nothing: it is a foundation.</p>}
          <ul class="cards">
            {items.map((premise) => (
              <BeliefCard key={premise.id} belief={premise} note={!isDirect(premise.id) && <em>indirectly</em>} />
            ))}
          </ul>
          <More list={{ items, total: total - 1, showMore }} />
        </Section>
      )}
    </Loaded>
  );
}

function Dependents({ listed, total }: { listed: GetImpactResponse_Affected[]; total: number }) {
  return (
    <>
      <BeliefCards beliefs={listed.map(({ beliefId, statement }) => ({ id: beliefId, statement }))} />
      {total > listed.length && <p class="hint">Not shown: {number(total - listed.length)} that rest on it less.</p>}
    </>
  );
}

function Impact({ id }: { id: string }) {
  const query = useQuery(beliefs.getImpact, { ...scope.value, beliefId: id, pageSize: 20 });
  return (
    <Loaded query={query}>
      {({ affected, totalImpact, totalWouldCollapse }) => (
        <>
          <Section title="Would fall without it" count={totalWouldCollapse} level={3}>
            {totalWouldCollapse === 0 && <p class="hint">{totalImpact ? "Nothing." : "Nothing rests on it."}</p>}
            <Dependents listed={affected.filter(({ wouldCollapse }) => wouldCollapse)} total={totalWouldCollapse} />
          </Section>
          {totalImpact > totalWouldCollapse && (
            <Section title="Built on it, but would stay" count={totalImpact - totalWouldCollapse} level={3}>
              <Dependents
                listed={affected.filter(({ wouldCollapse }) => !wouldCollapse)}
                total={totalImpact - totalWouldCollapse}
              />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

export function BeliefPanel({ id }: { id: string }) {
  const query = useQuery(beliefs.getBelief, { ...scope.value, beliefId: id });
  return (
    <Loaded query={query}>
      {({ belief }) =>
        belief && (
          <>
            <div class="subject">
              <Statement text={belief.statement} />
              <p class="meta">
                <Badge mark={markOfBelief(belief)} />
                <span>{nameOf(BeliefKind, belief.kind)}</span>
                <span>{percent(belief.confidence)} confidence</span>
                <Author name={belief.author} />
                <Time time={belief.time} />
              </p>
            </div>
            <Actions belief={belief} />
            <BeliefFacts belief={belief} />
            <Evidence title="Evidence against" mark={MARKS.refuted} ids={belief.evidenceAgainst} />
            <Evidence title="Evidence for" mark={MARKS.confirmed} ids={belief.evidenceFor} />
            <Evidence title="Refutes" ids={belief.refutes} />
            <Evidence title="Confirms" ids={belief.confirms} />
            <Premises belief={belief} />
            <Impact id={id} />
          </>
        )
      }
    </Loaded>
  );
}

// One contradiction: its members, the reasoning and the suspects.
import { type Contradiction, ContradictionStatus, contradictions } from "../data/api";
import { canWrite } from "../data/live";
import { useQuery } from "../data/query";
import { scope } from "../data/route";
import { IgnoreForm, ReopenForm, ResolveForm } from "../forms/contradiction-forms";
import { FormButton } from "../forms/write-form";
import { Badge, markOfContradiction } from "../parts/badge";
import { BeliefCard, BeliefCards, Statement } from "../parts/belief";
import { titleOf } from "../parts/contradiction";
import { Section } from "../parts/section";
import { Loaded } from "../parts/states";
import { Time } from "../parts/time";
import { capitalised, nameOf, percent } from "../parts/words";

function Actions({ contradiction, isOpen }: { contradiction: Contradiction; isOpen: boolean }) {
  return (
    <div class="actions">
      <FormButton
        form={isOpen ? <ResolveForm contradiction={contradiction} /> : <ReopenForm contradiction={contradiction} />}
        primary={isOpen}
      >
        {isOpen ? "Resolve" : "Reopen"}
      </FormButton>
      {isOpen && <FormButton form={<IgnoreForm contradiction={contradiction} />}>Ignore</FormButton>}
    </div>
  );
}

function Suspicion({ score }: { score: number }) {
  return (
    <>
      <span class="share" style={{ "--share": percent(score) }} />
      <strong>{percent(score)} of the suspicion</strong>
    </>
  );
}

function Details({ contradiction }: { contradiction: Contradiction }) {
  const { status, statusAuthor, statusReason, suggestion, suspects, explanation, report } = contradiction;
  const isOpen = status === ContradictionStatus.ACTIVE || status === ContradictionStatus.INVESTIGATING;
  return (
    <>
      <div class="subject">
        <Statement text={contradiction.description} />
        <p class="meta">
          <Badge mark={markOfContradiction(contradiction)} />
          <span>{titleOf(contradiction)}</span>
          {contradiction.heuristic && <span>by a rule of thumb</span>}
          {report && <bdi>reported by {report.model || report.author}</bdi>}
          <Time time={contradiction.time} />
        </p>
      </div>
      {canWrite.value && !contradiction.refutedId && <Actions contradiction={contradiction} isOpen={isOpen} />}
      <dl class="facts">
        <dt>{status === ContradictionStatus.ACTIVE ? "Open" : capitalised(nameOf(ContradictionStatus, status))}</dt>
        <dd>
          <Statement text={[statusAuthor, statusReason].filter(Boolean).join(": ") || "Nobody has taken it up."} />
        </dd>
        {isOpen && suggestion && (
          <>
            <dt>Next</dt>
            <dd>{suggestion.text}</dd>
          </>
        )}
      </dl>
      <Section title="Members" count={contradiction.beliefIds.length} level={3}>
        <BeliefCards beliefs={contradiction.beliefs} />
      </Section>
      {explanation.length > 0 && (
        <Section title="Reasoning" level={3}>
          <ol class="steps">
            {explanation.map((step) => (
              <li key={step}>{step}</li>
            ))}
          </ol>
        </Section>
      )}
      {suspects.length > 0 && (
        <Section title="Suspects" count={suspects.length} level={3}>
          <ol class="cards">
            {suspects.map(({ beliefId, statement, score, reasons }) => (
              <BeliefCard key={beliefId} belief={{ id: beliefId, statement }} note={<Suspicion score={score} />}>
                <span class="meta">{capitalised(reasons.join("; "))}</span>
              </BeliefCard>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

export function ContradictionPanel({ id }: { id: string }) {
  const query = useQuery(contradictions.getContradiction, { ...scope.value, contradictionId: id });
  return (
    <Loaded query={query}>{({ contradiction }) => contradiction && <Details contradiction={contradiction} />}</Loaded>
  );
}

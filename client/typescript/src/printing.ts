// Makes replies print as a few lines for a person or a prompt, in the same words as the Python client's.
import { inspect } from "node:util";
import * as v1 from "./v1.js";

const MOST_RELATED = 4;
const MOST_HINTS = 10;
// Control characters, line breaks, and the marks that reorder text on screen.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** The fields, from the replies of all RPCs, that are worth printing. */
type Reply = Partial<
  v1.AddBeliefResponse &
    v1.AddBeliefsResponse &
    v1.UpdateInvestigationResponse &
    Pick<v1.GetSessionStatusResponse, "briefing"> &
    Pick<v1.ListSessionsResponse, "sessions">
> & { beliefs?: (v1.Belief | v1.BeliefSummary)[] };

/** Has `String(value)` and `console.log(value)` give these lines. Its fields, and its JSON, stay as they are. */
export function printAs<T extends object>(value: T, lines: () => Iterable<string>): T {
  const method = { value: () => [...lines()].map(plain).join("\n") };
  return Object.defineProperties(value, { toString: method, [inspect.custom]: method });
}

/** Gives a text to the reply of any write, to a status, and to each belief or session in a list. */
export function makePrintable(reply: Reply): void {
  const { outcome, briefing, beliefs = [], sessions = [] } = reply;
  if (outcome) printAs(reply, () => writeLines(reply, outcome));
  if (briefing) printAs(reply, () => briefing.trimEnd().split("\n"));
  for (const belief of beliefs) if ("role" in belief) printAs(belief, () => [beliefLine(belief)]);
  for (const session of sessions) printAs(session, () => [sessionLine(session)]);
}

export function* writeLines(reply: Reply, outcome: v1.Outcome): Iterable<string> {
  yield `${short(outcome.verdict, "VERDICT").toUpperCase()} ${outcome.verdictReason}`.trimEnd();
  yield* subjectLines(reply);
  for (const found of outcome.opened) {
    yield `${found.id} (${short(found.severity, "SEVERITY")}): ${found.description}`;
    yield `Next: ${found.suggestion?.text}`;
  }
  yield* outcome.settled.map(({ text }) => text);
  yield* more(outcome.totalSettled - outcome.settled.length, "were settled");
  // The record of a refutation would repeat what `settled` has said.
  for (const { id, status, refutedId } of outcome.closed) {
    if (!refutedId) yield `${id} is ${short(status, "CONTRADICTION_STATUS")}`;
  }
  for (const { beliefId, statement, collapsed } of outcome.confidenceChanges) {
    if (collapsed) yield `${beliefId} collapsed: ${statement}`;
  }
  yield* more(outcome.totalConfidenceChanges - outcome.confidenceChanges.length, "confidences moved");
  yield* outcome.advice;
  yield* outcome.news.map(({ summary }) => `News: ${summary}`);
  yield* questionLines(reply.results ?? [reply], outcome);
}

function beliefLine(belief: v1.Belief): string {
  const marks = [
    short(belief.state, "BELIEF_STATE"),
    short(belief.standing, "STANDING"),
    short(belief.outcome, "ATTEMPT_OUTCOME"),
    short(belief.role, "BELIEF_ROLE"),
  ];
  const tags = [
    short(belief.kind, "BELIEF_KIND"),
    // A search of all sessions does not work out confidences.
    belief.session ? `in session ${belief.session}` : belief.confidence.toFixed(2),
    ...marks.filter((mark) => !["unspecified", "live", "open"].includes(mark)),
  ];
  if (belief.outdatedBy) tags.push(`outdated by ${belief.outdatedBy}`);
  return `${belief.id} (${tags.join(", ")}): ${belief.statement}`;
}

function* subjectLines({ belief, analysis, beliefIds, results = [], totalAdded, session, similar = [] }: Reply) {
  if (belief) yield beliefLine(belief);
  if (analysis) yield* analysis.hints.map((hint) => `  ${hint}`);
  if (beliefIds) yield `${totalAdded} of ${beliefIds.length} beliefs were new`;
  const hints = results.flatMap((each) => each.analysis?.hints.map((hint) => `  ${each.belief?.id}: ${hint}`) ?? []);
  yield* hints.slice(0, MOST_HINTS);
  yield* more(hints.length - MOST_HINTS, "hints");
  if (session) yield sessionLine(session);
  yield* similar.map((each) => `Solved before in ${each.name}: ${findings(each)}`);
}

/** One question on what the beliefs raised and did not settle: the last observation's share, then last to first. */
function questionLines(added: Partial<v1.AddedBelief>[], outcome: v1.Outcome): string[] {
  const settled = new Set([
    ...outcome.settled.map(({ belief }) => belief?.id),
    ...added.flatMap(({ belief }) => (belief ? [...belief.refutes, ...belief.confirms] : [])),
  ]);
  const latestFirst = [...added].reverse();
  const lastObservation = latestFirst.filter(({ belief }) => belief?.kind === v1.BeliefKind.OBSERVATION).slice(0, 1);
  const asked = [...lastObservation, ...latestFirst]
    .flatMap(({ analysis }) => analysis?.related.map((each) => ({ ...each, question: analysis.question })) ?? [])
    .filter(({ id }) => !settled.has(id));
  const lines = new Set(asked.map(({ id, statement }) => `  ${id}: ${statement}`));
  return asked[0] ? [asked[0].question, ...[...lines].slice(0, MOST_RELATED)] : [];
}

function sessionLine(session: v1.Session): string {
  const tags = [short(session.state, "SESSION_STATE"), count(session.totalBeliefs, "belief")];
  if (session.openContradictions) tags.push(count(session.openContradictions, "open contradiction"));
  if (session.authors.length) tags.push(`by ${session.authors.join(" and ")}`);
  if (session.lastActivity) {
    tags.push(`last active ${session.lastActivity.toISOString().slice(0, 16).replace("T", " ")} UTC`);
  }
  return `${session.name} (${tags.join(", ")}) ${findings(session)}`.trimEnd();
}

function findings({ goal, conclusion }: v1.Session): string {
  return Object.entries({ goal, cause: conclusion?.cause, fix: conclusion?.fix, remaining: conclusion?.remaining })
    .filter(([, text]) => text)
    .map(([label, text]) => `${label}: "${text}"`)
    .join("; ");
}

function more(number: number, what: string): string[] {
  return number > 0 ? [`… and ${number} more ${what}`] : [];
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** BELIEF_ROLE_DEAD_END is "dead end". */
function short(value: string, prefix: string): string {
  return value.replace(`${prefix}_`, "").replaceAll("_", " ").toLowerCase();
}

/** The text on one line, so that it can neither drive a terminal nor pass for a line of Forge's own. */
function plain(text: string): string {
  return text.replace(UNSAFE, (mark) =>
    mark === "\n" ? "\\n" : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

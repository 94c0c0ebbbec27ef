// Investigations to look at.
import { readFileSync } from "node:fs";
import { Agent, BeliefKind, type Draft, on } from "./agent.mjs";
import type { Api } from "./daemon.mjs";

const { ACTION, EXPECTATION, HYPOTHESIS, INFERENCE, OBSERVATION } = BeliefKind;

type Recorded = { id: string; kind: string; statement: string; depends_on?: string[] };

/** The corpus's cases, in its order. npm runs the tests in client/web. */
function corpus(): Draft[][] {
  const lines = readFileSync("../../tests/corpus/investigations.jsonl", "utf8").trim().split("\n");
  return lines.map((line) =>
    JSON.parse(line).beliefs.map(({ id, kind, statement, depends_on = [] }: Recorded) => ({
      id,
      statement,
      kind: BeliefKind[kind.toUpperCase() as keyof typeof BeliefKind],
      dependsOn: on(...depends_on),
    })),
  );
}

export const LAG_GOAL = "Billing is 2.4 million orders behind, and falling further";

/** What the corpus leaves unsaid about its first case. */
const LAG_LINKS: Record<string, Draft> = {
  b5: { claims: ["billing.max_poll_interval = 300000 ms"] },
  b10: { refutes: ["surge"], confirms: ["b3"] },
  b11: { kind: HYPOTHESIS, statement: "Long GC pauses make the consumers miss their heartbeats." },
  b12: { refutes: ["b11"] },
  b13: { confirms: ["b6"] },
  b15: { readOnly: false, affects: ["session_timeout"], dependsOn: on("b9") },
  b18: { refutes: ["b16"] },
  b20: { claims: ["billing.max_poll_interval = 60000 ms"] },
  b24: { kind: HYPOTHESIS },
  b25: { readOnly: false, affects: ["max_poll_records"] },
  b27: { confirms: ["b26", "b24"] },
  b30: { readOnly: false, affects: ["tax_release"], dependsOn: on("cache") },
};

/** Beliefs to add after some of the corpus's. */
const LAG_ADDITIONS: Record<string, Draft> = {
  b4: { id: "surge", kind: HYPOTHESIS, statement: "A surge of orders is simply more than the consumers can take." },
  b6: { id: "ample", kind: INFERENCE, statement: "Five minutes is ample for any batch.", dependsOn: on("b5", "b2") },
  b28: { id: "skew", kind: HYPOTHESIS, statement: "One large customer's orders all land on a few hot partitions." },
  b29: {
    id: "cache",
    kind: HYPOTHESIS,
    statement: "The tax service lost its cache, and every order now waits on it.",
    dependsOn: on("b23", "b29"),
  },
};

/** Session "billing-lag": 35 beliefs by three agents, midway, with two open contradictions. */
export async function tellLagStory(api: Api) {
  const as = (author: string) => new Agent(api, "billing-lag", author);
  const [claude, codex, gemini] = [as("claude"), as("codex"), as("gemini")];
  const turns = [claude, codex, gemini, codex, claude, codex, claude, gemini];
  await claude.setGoal(LAG_GOAL);
  for (const [index, draft] of (corpus()[0] ?? []).slice(0, 31).entries()) {
    const { id = "" } = draft;
    const agent = turns[Math.floor(index / 3) % turns.length] ?? claude;
    await agent.addAll([{ ...draft, ...LAG_LINKS[id] }]);
    if (LAG_ADDITIONS[id]) await agent.addAll([LAG_ADDITIONS[id]]);
  }
  const description = "A handler that waits on an HTTPS call is not doing purely local work";
  await api.contradictions.reportContradiction({ ...gemini.target, beliefIds: ["b14", "b22"], description });
  const { openContradictions } = await claude.status();
  const about = (id: string) => openContradictions.find(({ beliefIds }) => beliefIds.includes(id))?.id ?? "";
  return { claude, codex, pollConflict: about("b5"), handlerConflict: about("b14") };
}

/** A session of any size, in rounds of ten beliefs: a hypothesis, an attempt, and what was seen. */
export async function tellLongStory(api: Api, session: string, size: number): Promise<Agent> {
  const statements = corpus().flat();
  const draftAt = (index: number): Draft => {
    const id = (step: number) => `n${index - (index % 10) + step}`;
    const verdict = index % 30 < 20 ? "refutes" : "confirms";
    const steps: Draft[] = [
      { kind: OBSERVATION },
      { kind: OBSERVATION },
      { kind: INFERENCE, dependsOn: on(id(0), id(1)) },
      { kind: HYPOTHESIS, dependsOn: on(id(2)) },
      { kind: ACTION, readOnly: false, dependsOn: on(id(3)) },
      { kind: EXPECTATION, dependsOn: on(id(4)) },
      { kind: OBSERVATION, [verdict]: index % 70 < 60 ? [id(3), id(5)] : [] },
    ];
    const statement = `${statements[index % statements.length]?.statement} (note ${index})`;
    return { id: `n${index}`, statement, ...steps[index % 10] };
  };
  const agents = ["claude", "codex", "gemini"].map((author) => new Agent(api, session, author));
  const [first] = agents as [Agent];
  await first.setGoal(`A long investigation of ${size} beliefs`);
  const batch = Math.max(10, size / 50);
  for (let start = 0; start < size; start += batch) {
    const drafts = Array.from({ length: batch }, (_, offset) => draftAt(start + offset));
    await agents[(start / batch) % agents.length]?.addAll(drafts);
  }
  return first;
}

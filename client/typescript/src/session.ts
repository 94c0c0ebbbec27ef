import { checkKeys, conform, fieldsOf, type OneOrMore, refuse, refuseType } from "./checks.js";
import {
  Client,
  type Method,
  type PagedMethod,
  type Request,
  type Response,
  requestOf,
  type WatchOptions,
} from "./client.js";
import { ForgeError } from "./errors.js";
import { addition, type Details, idOf, idsOf, type Ref, type Writing } from "./inputs.js";
import type { Options } from "./options.js";
import { printAs, writeLines } from "./printing.js";
import { observeRun, projectSession } from "./project.js";
import * as v1 from "./v1.js";

/** How a belief is settled. */
export interface Evidence extends Writing {
  refutedBy?: OneOrMore<Ref>;
  confirmedBy?: OneOrMore<Ref>;
  /** Forget all its earlier evidence, for and against. */
  reopen?: boolean;
  reason?: string;
}

/** What came of recording or settling a belief. It prints as a few lines, and stands for the belief's id. */
export interface Recorded {
  id: string;
  belief: v1.Belief;
  verdict: v1.Verdict;
  /** Those that this belief opened, most severe first. */
  contradictions: v1.Contradiction[];
  /** The beliefs whose standing, and the attempts whose outcome, this write changed. */
  settled: v1.TestedBelief[];
  /** Since this session object's last write: contradictions opened, and what fell of your beliefs or premises. */
  news: v1.Event[];
  /** All that the daemon said. */
  response: v1.AddBeliefResponse;
}

export interface RunOptions {
  /** The expectations that success confirms and failure refutes. */
  tests?: OneOrMore<Ref>;
  /** The observation's id. */
  id?: string;
  /** The JUnit file, or folder of them, that the command writes. */
  junit?: string;
  /** False keeps none of the output, which may hold secrets. */
  keepOutput?: boolean;
  cwd?: string;
  /** The command's whole environment. */
  env?: Record<string, string | undefined>;
}

/** A command that has run. It is returned even if it could not be recorded: `error` then says why. */
export interface Ran {
  exitStatus: number;
  run: v1.Run;
  recorded?: Recorded;
  error?: ForgeError;
}

/** Returns a session with a client of its own. The name defaults to FORGE_SESSION, the project's, or "default". */
export function connect(name?: string, options: Options = {}): Session {
  return new Session(new Client(options), name);
}

/** One investigation, as one author takes part in it. Its first write creates it. */
export class Session {
  readonly client: Client;
  readonly name: string;
  /** The revision of this object's last write, from which the next one reports the news. */
  seenRevision?: number;
  #atRevision?: number;

  constructor(client: Client, name = process.env.FORGE_SESSION || projectSession()) {
    if (typeof name !== "string") refuseType("name", "a string", name);
    if (!name) refuse("name", "the session's name is empty");
    this.client = client;
    this.name = name;
  }

  /** The session as it was at a revision, for reading. */
  at(revision: number): Session {
    if (!Number.isSafeInteger(revision) || revision < 1) refuseType("revision", "a whole number from 1 up", revision);
    const past = new Session(this.client, this.name);
    past.#atRevision = revision;
    return past;
  }

  /** Says what is being debugged. The reply names solved sessions that resemble it. */
  async setGoal(goal: string, details: Writing = {}): Promise<v1.UpdateInvestigationResponse> {
    checkKeys("the details", details, ["options"]);
    if (!goal) refuse("goal", "the goal is empty");
    return this.call("updateInvestigation", { ...details, goal });
  }

  /** Records a candidate explanation. Rivals do not conflict: evidence `refutes` or `confirms` each. */
  hypothesize(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.HYPOTHESIS, statement, details);
  }

  /** Records an action. Say what you `expect` of it before you look. */
  did(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.ACTION, statement, details);
  }

  /** Records what should be seen after an action, which goes in `because`. */
  expect(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.EXPECTATION, statement, details);
  }

  /** Records something seen or measured. Name the beliefs that it `refutes` or `confirms`. */
  observe(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.OBSERVATION, statement, details);
  }

  /** Runs a command, whose output passes through, and records its real result as an observation. */
  async run(command: string[], options: RunOptions = {}): Promise<Ran> {
    checkKeys("the options", options, ["tests", "id", "junit", "keepOutput", "cwd", "env"]);
    if (!Array.isArray(command) || !command.length) refuseType("command", "a list of words", command);
    this.#requirePresent();
    const { tests, id, junit, keepOutput = true, ...where } = options;
    const flags = [id && `--id=${id}`, junit && `--junit=${junit}`, !keepOutput && "--no-output"].filter(Boolean);
    flags.push(...idsOf("tests", tests).map((each) => `--tests=${each}`));
    const belief = await observeRun([...flags.map(String), "--", ...command], where);
    const run = v1.Run.fromPartial(belief.source?.run ?? {});
    const ran: Ran = { exitStatus: run.exitStatus, run };
    for (;;) {
      try {
        return { ...ran, recorded: recorded(await this.call("addBelief", { belief })) };
      } catch (error) {
        if (!(error instanceof ForgeError)) throw error;
        ran.error = error;
        // An id that was refused is set aside, so that it does not cost the record.
        const field = (["id", "confirms", "refutes"] as const).find((each) => each === error.field);
        if (!field || !belief[field].length) return ran;
        Object.assign(belief, { [field]: v1.NewBelief.create()[field] });
      }
    }
  }

  /** Records something taken for granted. */
  assume(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.ASSUMPTION, statement, details);
  }

  /** Records a conclusion, which stands or falls with the beliefs in `because`. */
  infer(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.INFERENCE, statement, details);
  }

  /** Names recorded evidence against a belief or for it. */
  async settle(belief: Ref, evidence: Evidence): Promise<Recorded> {
    checkKeys("the evidence", evidence, ["refutedBy", "confirmedBy", "reopen", "reason", "options"]);
    const refutedBy = idsOf("refutedBy", evidence.refutedBy);
    const confirmedBy = idsOf("confirmedBy", evidence.confirmedBy);
    if (!refutedBy.length && !confirmedBy.length && !evidence.reopen) {
      refuse("evidence", "give refutedBy, confirmedBy or reopen");
    }
    const request = { ...evidence, beliefId: idOf("belief", belief), refutedBy, confirmedBy };
    return recorded({ ...(await this.call("updateBelief", request)), repeated: false });
  }

  /** Marks the session solved. It reopens if the cause is later refuted or retracted. */
  async conclude(
    cause: Ref,
    details: Writing & { fix?: Ref; remaining?: string; goal?: string } = {},
  ): Promise<v1.UpdateInvestigationResponse> {
    checkKeys("the details", details, ["fix", "remaining", "goal", "options"]);
    const { fix, ...rest } = details;
    const fixId = fix ? idOf("fix", fix) : undefined;
    return this.call("updateInvestigation", { ...rest, causeId: idOf("cause", cause), fixId });
  }

  /** Where the investigation stands. It prints as a briefing for a newcomer, of 1,500 tokens at most by default. */
  async status(options: { maxTokens?: number } = {}): Promise<v1.GetSessionStatusResponse> {
    checkKeys("the options", options, ["maxTokens"]);
    return this.call("getSessionStatus", { ...options, author: this.client.author });
  }

  /** The investigation as a report in Markdown, with the evidence for the cause. */
  async postmortem(): Promise<string> {
    return (await this.call("getSessionStatus", { author: this.client.author, report: true })).report;
  }

  /** The beliefs that best match some words or a question. Across sessions they have no confidence. */
  async *search(query: string, options: { allSessions?: boolean } = {}): AsyncGenerator<v1.Belief> {
    checkKeys("the options", options, ["allSessions"]);
    const request = { ...options, query, atRevision: this.#atRevision, session: options.allSessions ? "" : this.name };
    for await (const page of this.client.pages("searchBeliefs", request)) yield* page.beliefs;
  }

  /** Changes the settings that `status` shows, such as `noise`. */
  configure(settings: Omit<Request<"updateSettings">, "session">): Promise<v1.UpdateSettingsResponse> {
    return this.call("updateSettings", settings);
  }

  /** Makes any unary call on this session. A write's outcome carries the news. */
  async call<M extends Method>(method: M, fields: Request<M>): Promise<Response<M>> {
    const request = this.#address(method, fields) as Request<M> & Writing;
    if (fieldsOf(requestOf(method)).includes("options")) {
      request.options = { seenRevision: this.seenRevision, ...request.options };
    }
    const response = await this.client.call(method, request);
    if ("outcome" in response) this.seenRevision = response.revision;
    return response;
  }

  /** Every page of one of this session's lists. */
  async *pages<M extends PagedMethod>(method: M, fields: Request<M>): AsyncGenerator<Response<M>> {
    yield* this.client.pages(method, this.#address(method, fields));
  }

  /** Follows this session's commits, as `Client.watch` does. */
  watch(options: WatchOptions = {}): Promise<AsyncGenerator<v1.WatchResponse>> {
    this.#requirePresent();
    return this.client.watch({ ...options, session: this.name });
  }

  /** Closes the client. */
  close(): void {
    this.client.close();
  }

  #address<M extends Method>(method: M, fields: Request<M>): Request<M> {
    const message = requestOf(method);
    const known = fieldsOf(message);
    if (known.includes("options") || !known.includes("atRevision")) this.#requirePresent();
    return {
      ...conform(message, fields ?? {}),
      ...(known.includes("session") && { session: this.name }),
      ...(this.#atRevision && { atRevision: this.#atRevision }),
    };
  }

  #requirePresent(): void {
    if (this.#atRevision) refuse("atRevision", "only a read of one session can be made at an earlier revision");
  }

  async #add(kind: v1.BeliefKind, statement: string, details?: Details): Promise<Recorded> {
    return recorded(await this.call("addBelief", addition(kind, statement, details ?? {})));
  }
}

function recorded(response: v1.AddBeliefResponse): Recorded {
  const { belief, outcome } = response as { belief: v1.Belief; outcome: v1.Outcome };
  const { verdict, opened: contradictions, settled, news } = outcome;
  const result = { id: belief.id, belief, verdict, contradictions, settled, news, response };
  return printAs(result, () => writeLines(response, outcome));
}

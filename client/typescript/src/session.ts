import { Client, type Method, type PagedMethod, type Request, type Response, type WatchOptions } from "./client.js";
import { ForgeError } from "./errors.js";
import type { Options } from "./options.js";
import * as v1 from "./v1.js";

/** An id, or anything that has one: a recorded belief, a contradiction. */
export type Ref = string | { id: string };

/** What a belief can have beside its kind and statement. */
export type Details = Omit<NonNullable<Request<"addBelief">["belief"]>, "kind" | "statement" | "dependsOn"> & {
  /** The beliefs that it rests on. One may be a whole edge, with a type, strength or label. */
  because?: (Ref | (Partial<v1.Dependency> & { id: string }))[];
  /** A request id, or an expected revision. */
  options?: Request<"addBelief">["options"];
};

/** What came of recording a belief. Pass it wherever the belief's id is wanted. */
export interface Recorded {
  id: string;
  belief: v1.Belief;
  verdict: v1.Verdict;
  /** Those that this belief opened, most severe first. */
  contradictions: v1.Contradiction[];
  /** Since this session object's last write: contradictions opened, and premises of yours retracted. */
  news: v1.Event[];
  /** All that the daemon said. */
  response: v1.AddBeliefResponse;
}

/** Returns a session with a client of its own. The name defaults to FORGE_SESSION, or else to "default". */
export function connect(name?: string, options: Options = {}): Session {
  return new Session(new Client(options), name);
}

/** One investigation, as one author takes part in it. Its first write creates it. */
export class Session {
  readonly client: Client;
  readonly name: string;
  /** The revision of this object's last write, from which the next one reports the news. */
  seenRevision?: number;

  constructor(client: Client, name = process.env.FORGE_SESSION || "default") {
    if (!name) throw new ForgeError("INVALID_ARGUMENT", "the session's name is empty");
    this.client = client;
    this.name = name;
  }

  /** Records an action. Say what you `expect` of it before you look. */
  did(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.ACTION, statement, details);
  }

  /** Records what should be seen after an action, which goes in `because`. */
  expect(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.EXPECTATION, statement, details);
  }

  /** Records something seen or measured. */
  observe(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.OBSERVATION, statement, details);
  }

  /** Records something taken for granted. */
  assume(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.ASSUMPTION, statement, details);
  }

  /** Records a conclusion, which stands or falls with the beliefs in `because`. */
  infer(statement: string, details?: Details): Promise<Recorded> {
    return this.#add(v1.BeliefKind.INFERENCE, statement, details);
  }

  /** Makes any unary call on this session. A write's outcome carries the news. */
  async call<M extends Method>(method: M, fields: Request<M>): Promise<Response<M>> {
    const options = { seenRevision: this.seenRevision, ...(fields as { options?: object }).options };
    const response = await this.client.call(method, { ...fields, session: this.name, options });
    if ("outcome" in response) this.seenRevision = response.revision;
    return response;
  }

  /** Every page of one of this session's lists. */
  pages<M extends PagedMethod>(method: M, fields: Request<M>): AsyncGenerator<Response<M>> {
    return this.client.pages(method, { ...fields, session: this.name });
  }

  /** Follows this session's commits, as `Client.watch` does. */
  watch(options: WatchOptions = {}): Promise<AsyncGenerator<v1.WatchResponse>> {
    return this.client.watch({ ...options, session: this.name });
  }

  /** Closes the client. */
  close(): void {
    this.client.close();
  }

  async #add(kind: v1.BeliefKind, statement: string, { because = [], options, ...details }: Details = {}) {
    const dependsOn = because.map((premise) => (typeof premise === "string" ? { id: premise } : premise));
    const response = await this.call("addBelief", { belief: { ...details, kind, statement, dependsOn }, options });
    const { belief, outcome } = response as { belief: v1.Belief; outcome: v1.Outcome };
    return {
      id: belief.id,
      belief,
      verdict: outcome.verdict,
      contradictions: outcome.opened,
      news: outcome.news,
      response,
    };
  }
}

import { randomUUID } from "node:crypto";
import type { Client as Channel, ClientReadableStream } from "@grpc/grpc-js";
import { checkKeys, conform, fieldsOf, refuseType } from "./checks.js";
import { Connection, Retry } from "./connection.js";
import { configure, type Options } from "./options.js";
import { makePrintable } from "./printing.js";
import { checkTrees, workTrees } from "./project.js";
import * as v1 from "./v1.js";
import { WatchCursor } from "./watch-cursor.js";

const CODECS = { ...v1.BeliefServiceService, ...v1.ContradictionServiceService, ...v1.SessionServiceService };
const METHODS = {
  ...v1.BeliefServiceDefinition.methods,
  ...v1.ContradictionServiceDefinition.methods,
  ...v1.SessionServiceDefinition.methods,
};
const STREAMS = ["watch", "exportSession", "importSession"] as const;
const UNARY = Object.keys(METHODS).filter((name) => !STREAMS.some((stream) => stream === name));
const DELETION_PREFIX = "forge-uid:";
const NO_SESSION = "none";

type Methods = typeof v1.BeliefServiceDefinition.methods &
  typeof v1.ContradictionServiceDefinition.methods &
  typeof v1.SessionServiceDefinition.methods;
/** The name of a unary RPC, such as "getImpact". */
export type Method = Exclude<keyof Methods, (typeof STREAMS)[number]>;
/** Its request, in which every field is optional. */
export type Request<M extends keyof Methods> = Parameters<Methods[M]["requestType"]["fromPartial"]>[0];
export type Response<M extends keyof Methods> = ReturnType<Methods[M]["responseType"]["fromPartial"]>;
export type PagedMethod = { [M in Method]: Response<M> extends { nextPageToken: string } ? M : never }[Method];
/** A watch's request. Aborting the signal ends the watch. */
export type WatchOptions = Request<"watch"> & { signal?: AbortSignal };

/** The name of the message that a unary RPC takes. */
export function requestOf(method: Method): string {
  if (!UNARY.includes(method)) refuseType("method", `one of ${UNARY.join(", ")}`, method);
  return `${METHODS[method].name}Request`;
}

/** A connection to one daemon, made on first use. */
export class Client {
  readonly #connection: Connection;

  constructor(options: Options = {}) {
    this.#connection = new Connection(configure(options));
  }

  /** Who is writing. */
  get author(): string {
    return this.#connection.config.author;
  }

  /** Ends the connection and its watches. */
  close(): void {
    this.#connection.close();
  }

  /** Makes any unary call. A write gets this client's author and a request id, under which it is retried safely. */
  async call<M extends Method>(method: M, fields: Request<M>): Promise<Response<M>> {
    const checked = conform(requestOf(method), fields ?? {});
    const request = METHODS[method].requestType.fromPartial(checked as never) as { options?: v1.WriteOptions };
    if ("options" in request) {
      request.options ??= v1.WriteOptions.create();
      request.options.author ||= this.author;
      if (method === "deleteSession") await this.#pin(request as v1.DeleteSessionRequest, request.options);
      request.options.requestId ||= randomUUID();
    }
    const { timeoutMs } = this.#connection.config;
    const retry = new Retry(this.#connection, { requestId: request.options?.requestId, timeoutMs });
    for (;;) {
      try {
        const response = await this.#send(await retry.beginAttempt(), method, request);
        makePrintable(response as object);
        return await this.#withTrees(method, fields, response);
      } catch (failure) {
        await retry.pauseAfter(failure);
      } finally {
        retry.endAttempt();
      }
    }
  }

  /** Every page of a list, each fetched when it is reached. */
  async *pages<M extends PagedMethod>(method: M, fields: Request<M>): AsyncGenerator<Response<M>> {
    let pageToken = "";
    do {
      const page = await this.call(method, { pageSize: 200, ...fields, ...(pageToken && { pageToken }) });
      yield page;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** The sessions that you may read, by name, each with its goal, state, authors and open contradictions. */
  async *sessions(prefix = ""): AsyncGenerator<v1.Session> {
    for await (const page of this.pages("listSessions", { prefix })) yield* page.sessions;
  }

  /** Follows whole commits in order, without gap or repeat, across restarts of the daemon. It has begun once awaited. */
  async watch(options: WatchOptions): Promise<AsyncGenerator<v1.WatchResponse>> {
    checkKeys("the options", options, [...fieldsOf("WatchRequest"), "signal"]);
    const { signal, ...fields } = options;
    if (signal && !(signal instanceof AbortSignal)) refuseType("signal", "an AbortSignal", signal);
    const commits = this.#follow(v1.WatchRequest.fromPartial(conform("WatchRequest", fields)), signal);
    await commits.next();
    return commits;
  }

  /** Looks at the work trees on which a reply turns, if any. */
  async #withTrees<M extends Method>(method: M, fields: Request<M>, response: Response<M>): Promise<Response<M>> {
    const { outcome, wantedWorkTrees } = response as { outcome?: v1.Outcome; wantedWorkTrees?: string[] };
    if (outcome?.treeChecks.length) await checkTrees(outcome);
    if (!wantedWorkTrees?.length || (fields as Request<"getSessionStatus">).workTrees?.length) return response;
    const seen = await workTrees(wantedWorkTrees);
    return seen.length ? this.call(method, { ...fields, workTrees: seen }) : response;
  }

  /**
   * Ties a deletion to the session that has the name now, so that no retry can erase a successor. The request id
   * carries the uid too, for the caller who repeats an unsettled deletion with that id alone.
   */
  async #pin(request: v1.DeleteSessionRequest, write: v1.WriteOptions): Promise<void> {
    if (write.requestId.startsWith(DELETION_PREFIX)) request.uid ||= write.requestId.slice(DELETION_PREFIX.length);
    if (!request.uid) {
      const { sessions } = await this.call("listSessions", { prefix: request.session, pageSize: 1 });
      request.uid = sessions.find(({ name }) => name === request.session)?.uid ?? NO_SESSION;
    }
    write.requestId ||= DELETION_PREFIX + request.uid;
  }

  async *#follow(request: v1.WatchRequest, signal?: AbortSignal): AsyncGenerator<v1.WatchResponse> {
    const stops = signal ? [signal, this.#connection.closed] : [this.#connection.closed];
    const stopped = () => stops.some((stop) => stop.aborted);
    const cursor = new WatchCursor(request);
    const retry = new Retry(this.#connection, { signal });
    while (!stopped()) {
      let stream: ClientReadableStream<v1.WatchResponse> | undefined;
      const cancel = () => stream?.cancel();
      for (const stop of stops) stop.addEventListener("abort", cancel);
      try {
        const channel = await retry.beginAttempt();
        if (stopped()) return;
        stream = this.#open(channel, cursor.nextRequest());
        for await (const message of stream as AsyncIterable<v1.WatchResponse>) {
          retry.outlastOutages = true;
          const commit = cursor.advance(message);
          if (commit) yield commit;
        }
        return;
      } catch (failure) {
        if (!stopped()) await retry.pauseAfter(failure);
      } finally {
        for (const stop of stops) stop.removeEventListener("abort", cancel);
        cancel();
        retry.endAttempt();
      }
    }
  }

  #open(channel: Channel, request: v1.WatchRequest): ClientReadableStream<v1.WatchResponse> {
    const { path, requestSerialize, responseDeserialize } = CODECS.watch;
    const { metadata } = this.#connection.config;
    const stream = channel.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request, metadata);
    // Cancelling emits an error, when nothing may be reading any more.
    return stream.on("error", () => {});
  }

  #send<M extends Method>(channel: Channel, method: M, request: object): Promise<Response<M>> {
    const { path, requestSerialize, responseDeserialize } = CODECS[method];
    const { metadata, timeoutMs } = this.#connection.config;
    return new Promise((resolve, reject) =>
      channel.makeUnaryRequest(
        path,
        requestSerialize as (request: object) => Buffer,
        responseDeserialize as (bytes: Buffer) => unknown,
        request,
        metadata,
        { deadline: Date.now() + timeoutMs },
        (failure, response) => (failure ? reject(failure) : resolve(response as Response<M>)),
      ),
    );
  }
}

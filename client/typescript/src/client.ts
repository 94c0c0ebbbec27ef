import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Client as Channel, type ClientReadableStream } from "@grpc/grpc-js";
import { checkKeys, conform, fieldsOf, refuseType } from "./checks.js";
import { ForgeError, translate } from "./errors.js";
import { configure, type Options } from "./options.js";
import { makePrintable } from "./printing.js";
import { ensurePrivateDaemon } from "./private-daemon.js";
import * as v1 from "./v1.js";

const CODECS = { ...v1.BeliefServiceService, ...v1.ContradictionServiceService, ...v1.SessionServiceService };
const METHODS = {
  ...v1.BeliefServiceDefinition.methods,
  ...v1.ContradictionServiceDefinition.methods,
  ...v1.SessionServiceDefinition.methods,
};
const STREAMS = ["watch", "exportSession", "importSession"] as const;
const UNARY = Object.keys(METHODS).filter((name) => !STREAMS.some((stream) => stream === name));
const RETRY_PAUSE_MS = 50;
const START_PATIENCE_MS = 30_000;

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
  readonly #config: ReturnType<typeof configure>;
  readonly #channel: Channel;
  readonly #closing = new AbortController();
  #answered = false;
  #starting?: Promise<void>;

  constructor(options: Options = {}) {
    this.#config = configure(options);
    this.#channel = new Channel(this.#config.address, this.#config.credentials, {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": this.#config.isLocal ? 0 : 1,
      // Find a restarted daemon at once, whatever other channels in this process have been through.
      "grpc.initial_reconnect_backoff_ms": 50,
      "grpc.max_reconnect_backoff_ms": 500,
      "grpc.use_local_subchannel_pool": 1,
      // Let a quiet watch notice that the daemon's machine is gone. Servers take more frequent pings for abuse.
      "grpc.keepalive_time_ms": 6 * 60_000,
    });
  }

  /** Who is writing. */
  get author(): string {
    return this.#config.author;
  }

  /** Ends the connection and its watches. */
  close(): void {
    this.#closing.abort();
    this.#channel.close();
  }

  /** Makes any unary call. A write gets this client's author and a request id, under which it is retried safely. */
  async call<M extends Method>(method: M, fields: Request<M>): Promise<Response<M>> {
    const checked = conform(requestOf(method), fields ?? {});
    const request = METHODS[method].requestType.fromPartial(checked as never) as { options?: v1.WriteOptions };
    if ("options" in request) {
      request.options ??= v1.WriteOptions.create();
      request.options.author ||= this.#config.author;
      request.options.requestId ||= randomUUID();
    }
    let giveUpAt: number | undefined;
    for (;;) {
      await this.#prepare(!this.#answered || giveUpAt !== undefined);
      try {
        const response = await this.#send(method, request);
        this.#answered = true;
        makePrintable(response as object);
        return response;
      } catch (failure) {
        giveUpAt ??= Date.now() + this.#config.retryForMs;
        await this.#pauseOrThrow(failure, giveUpAt, request.options?.requestId);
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

  async *#follow(request: v1.WatchRequest, signal?: AbortSignal): AsyncGenerator<v1.WatchResponse> {
    const stops = signal ? [signal, this.#closing.signal] : [this.#closing.signal];
    const stopped = () => stops.some((stop) => stop.aborted);
    const seen = new Map(request.after.map(({ sessionUid, revision }) => [sessionUid, revision]));
    let giveUpAt = Date.now() + this.#config.retryForMs;
    let begun = false;
    while (!stopped()) {
      await this.#prepare(!begun);
      const stream = this.#open({
        ...request,
        after: [...seen].map(([sessionUid, revision]) => ({ sessionUid, revision })),
      });
      const cancel = () => stream.cancel();
      for (const stop of stops) stop.addEventListener("abort", cancel);
      try {
        // The parts of a large commit are held back until the last, for a new stream would begin the commit again.
        const parts: v1.Event[] = [];
        for await (const message of stream as AsyncIterable<v1.WatchResponse>) {
          if (message.started) {
            for (const { sessionUid, revision } of message.positions) seen.set(sessionUid, revision);
            // "From now on" has been pinned down: a session that is not named by now is wanted from its beginning.
            request.fromRevision ||= 1;
            giveUpAt = Number.POSITIVE_INFINITY;
            if (begun) continue;
            begun = this.#answered = true;
          }
          parts.push(...message.events);
          if (message.partial) continue;
          if (message.session && parts.at(-1)?.kind === v1.EventKind.SESSION_DELETED) {
            // A new stream that named it would be told of the deletion again. A successor is wanted whole.
            seen.delete(message.session.uid);
            request.fromRevision = 1;
          } else if (message.session) {
            seen.set(message.session.uid, message.session.revision);
          }
          yield { ...message, events: parts.splice(0) };
        }
        return;
      } catch (failure) {
        if (!stopped()) await this.#pauseOrThrow(failure, giveUpAt);
      } finally {
        for (const stop of stops) stop.removeEventListener("abort", cancel);
        cancel();
      }
    }
  }

  #open(request: v1.WatchRequest): ClientReadableStream<v1.WatchResponse> {
    const { path, requestSerialize, responseDeserialize } = CODECS.watch;
    const { metadata } = this.#config;
    const stream = this.#channel.makeServerStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      metadata,
    );
    // Cancelling emits an error, when nothing may be reading any more.
    return stream.on("error", () => {});
  }

  #send<M extends Method>(method: M, request: object): Promise<Response<M>> {
    const { path, requestSerialize, responseDeserialize } = CODECS[method];
    const { metadata, timeoutMs } = this.#config;
    return new Promise((resolve, reject) =>
      this.#channel.makeUnaryRequest(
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

  async #prepare(mayStartDaemon: boolean): Promise<void> {
    if (this.#closing.signal.aborted) throw new ForgeError("FAILED_PRECONDITION", "the client is closed");
    if (!this.#config.isPrivate || !mayStartDaemon) return;
    this.#starting ??= ensurePrivateDaemon(START_PATIENCE_MS).finally(() => {
      this.#starting = undefined;
    });
    await this.#starting;
  }

  async #pauseOrThrow(failure: unknown, giveUpAt: number, requestId?: string): Promise<void> {
    const error = translate(failure, this.#config.address, requestId);
    if (error.reason) this.#answered = true;
    const expectedBack = this.#answered || this.#config.isPrivate || this.#config.wait;
    if (!error.isOutage || !expectedBack || Date.now() > giveUpAt) throw error;
    await sleep(RETRY_PAUSE_MS);
  }
}

// The channel to a daemon, and the policy for trying again.
import { setTimeout as sleep } from "node:timers/promises";
import { Client as Channel, connectivityState, Metadata, status } from "@grpc/grpc-js";
import { ForgeError, translate } from "./errors.js";
import type { Config } from "./options.js";
import { ensurePrivateDaemon } from "./private-daemon.js";

const CONNECT_TIMEOUT_MS = 10_000;
// With another daemon to turn to, one that has fallen silent is given up sooner.
const CONNECT_TIMEOUT_IN_LIST_MS = 3_000;
const PINGS_IN_LIST = { "grpc.keepalive_time_ms": 10_000, "grpc.keepalive_timeout_ms": 5_000 };
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;

/**
 * Keeps a client's channel, and replaces it after an outage. A failed channel reconnects on gRPC's schedule, and waits
 * 30 seconds before it looks its host's name up again. A new one does both at once.
 */
export class Connection {
  readonly config: Config;
  reached = false;
  readonly #closing = new AbortController();
  readonly #users = new Map<Channel, number>();
  #current?: Channel;
  /** Each goes to the next address. */
  #channelsMade = 0;
  #starting?: Promise<void>;

  constructor(config: Config) {
    this.config = config;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  close(): void {
    this.#closing.abort();
    for (const channel of this.#users.keys()) channel.close();
  }

  checkOpen(): void {
    if (this.closed.aborted) throw new ForgeError("FAILED_PRECONDITION", "the client is closed");
  }

  async take(mayStartDaemon: boolean): Promise<Channel> {
    this.checkOpen();
    if (!this.#current && this.config.isPrivate && mayStartDaemon) {
      this.#starting ??= ensurePrivateDaemon(this.config.daemonProgram).finally(() => {
        this.#starting = undefined;
      });
      await this.#starting;
      this.checkOpen();
    }
    this.#current ??= this.#newChannel();
    this.#users.set(this.#current, (this.#users.get(this.#current) ?? 0) + 1);
    return this.#current;
  }

  /** After a failure, later calls get a new channel. This one is closed when its last call has ended. */
  giveBack(channel: Channel, failed: boolean): void {
    if (failed && channel === this.#current) this.#current = undefined;
    const users = (this.#users.get(channel) ?? 0) - 1;
    this.#users.set(channel, users);
    if (users > 0 || channel === this.#current) return;
    this.#users.delete(channel);
    channel.close();
  }

  #newChannel(): Channel {
    const { addresses } = this.config;
    return new Channel(addresses[this.#channelsMade++ % addresses.length] as string, this.config.credentials, {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": this.config.isLocal ? 0 : 1,
      "grpc.enable_retries": 0,
      "grpc.service_config_disable_resolution": 1,
      // A shared subchannel would hand a new channel the back-off of the one that it replaces.
      "grpc.use_local_subchannel_pool": 1,
      // Let a quiet watch notice that the daemon's machine is gone. Servers take more frequent pings for abuse.
      "grpc.keepalive_time_ms": 6 * 60_000,
      ...(addresses.length > 1 && PINGS_IN_LIST),
    });
  }
}

interface Policy {
  /** Of a write, for the failure that leaves its outcome open. */
  requestId?: string;
  /** Streams have none. */
  timeoutMs?: number;
  /** Cuts any wait short. */
  signal?: AbortSignal;
}

/** The course of one call. Every attempt at a write has the same request id, so that at most one takes effect. */
export class Retry {
  /** For a watch that has begun: wait for the daemon however long it takes, and leave a stopped one stopped. */
  outlastOutages = false;
  readonly #connection: Connection;
  readonly #policy: Policy;
  #channel?: Channel;
  #sent = false;
  #attempts = 0;
  #giveUpAt?: number;
  #pauseMs = FIRST_PAUSE_MS;

  constructor(connection: Connection, policy: Policy) {
    this.#connection = connection;
    this.#policy = policy;
  }

  /** The channel for one attempt. One that has failed to connect refuses the attempt at once, and only so tells why. */
  async beginAttempt(): Promise<Channel> {
    const channel = await this.#connection.take(!this.outlastOutages);
    this.#channel = channel;
    const longestMs = this.#connection.config.addresses.length > 1 ? CONNECT_TIMEOUT_IN_LIST_MS : CONNECT_TIMEOUT_MS;
    const limitMs = Math.min(this.#policy.timeoutMs || longestMs, longestMs);
    const state = await connect(channel, Date.now() + limitMs, this.#policy.signal);
    this.#connection.checkOpen();
    if (state === connectivityState.READY) {
      this.#connection.reached = this.#sent = true;
    } else if (state !== connectivityState.TRANSIENT_FAILURE) {
      const code = limitMs < longestMs ? status.DEADLINE_EXCEEDED : status.UNAVAILABLE;
      throw Object.assign(new Error(), { code, details: "no answer", metadata: new Metadata() });
    }
    return channel;
  }

  endAttempt(failed = false): void {
    if (this.#channel) this.#connection.giveBack(this.#channel, failed);
    this.#channel = undefined;
  }

  /** Waits until the next attempt is due, or throws if there is to be none. */
  async pauseAfter(failure: unknown): Promise<void> {
    const { config, reached } = this.#connection;
    // A failure to begin an attempt is final, and leaves the outcome of the earlier ones open.
    const final = failure instanceof ForgeError;
    const error = final ? failure : translate(failure, config.address);
    this.endAttempt(error.isOutage);
    this.#giveUpAt ??= performance.now() + config.retryForMs;
    const expectedBack = reached || config.isPrivate || config.wait;
    const untried = ++this.#attempts < config.addresses.length;
    const patient = untried || this.outlastOutages || (expectedBack && performance.now() < this.#giveUpAt);
    if (final || !error.isOutage || !patient) {
      const open = this.#sent && (final || error.isOutage || error.code === "DEADLINE_EXCEEDED");
      // Concurrent calls share one start of the daemon, and so its error.
      const own = final ? new ForgeError(error.code, error.message) : error;
      if (open) own.requestId = this.#policy.requestId;
      throw own;
    }
    await sleep(this.#pauseMs, undefined, { signal: this.#policy.signal }).catch(() => {});
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
  }
}

/** Returns once the channel has connected, has failed to, or has taken too long. */
async function connect(client: Channel, deadline: number, signal?: AbortSignal): Promise<connectivityState> {
  const channel = client.getChannel();
  for (let waiting = true; ; ) {
    const state = channel.getConnectivityState(true);
    const pending = state === connectivityState.IDLE || state === connectivityState.CONNECTING;
    if (!pending || !waiting || signal?.aborted) return state;
    waiting = await new Promise((resolve) => {
      const wake = (late?: unknown) => {
        signal?.removeEventListener("abort", wake);
        resolve(!late);
      };
      signal?.addEventListener("abort", wake);
      channel.watchConnectivityState(state, deadline, wake);
    });
  }
}

import { readFileSync } from "node:fs";
import { isIPv4 } from "node:net";
import { userInfo } from "node:os";
import { type ChannelCredentials, credentials, Metadata } from "@grpc/grpc-js";
import { systemAuthorities } from "./authorities.js";
import { checkKeys, refuseType } from "./checks.js";
import { ForgeError } from "./errors.js";
import { privateAddress } from "./private-daemon.js";

/** How to connect. An option that is absent is taken from the variable in brackets. */
export interface Options {
  /**
   * unix:PATH or HOST:PORT [FORGE_SERVER]. By default your private daemon, which is started if need be. Daemons that
   * share a database may be listed, with commas, and are tried in turn.
   */
  server?: string;
  /** Who is writing [FORGE_AUTHOR]. By default your login name. */
  author?: string;
  /** Use TLS, trusting the system's authorities [FORGE_TLS=1]. */
  tls?: boolean;
  /** Use TLS, trusting the authorities in this PEM file [FORGE_TLS_CA]. */
  tlsCa?: string;
  /** The file of your certificate, for mutual TLS [FORGE_TLS_CERT]. */
  tlsCert?: string;
  /** The file of its private key [FORGE_TLS_KEY]. */
  tlsKey?: string;
  /** A bearer token [FORGE_TOKEN]. */
  token?: string;
  /** A file that holds it [FORGE_TOKEN_FILE]. */
  tokenFile?: string;
  /** Send the token to another machine without TLS. */
  allowPlaintextToken?: boolean;
  /** How long one attempt at a call may take; ten minutes by default. */
  timeoutMs?: number;
  /**
   * How long a call is retried when the daemon goes away or cannot write. By default ten seconds for a Unix socket, and
   * two minutes for a host, whose container may have to start anew.
   */
  retryForMs?: number;
  /** Retry even if the daemon has never been reached. By default a wrong address fails at once. */
  wait?: boolean;
  /** What to start as the private daemon. By default forge-server, on PATH. */
  daemonProgram?: string;
}

export type Config = ReturnType<typeof configure>;

const LONGEST_SOCKET_PATH = 107;

const TYPES: Record<keyof Options, "string" | "boolean" | "number"> = {
  server: "string",
  author: "string",
  tls: "boolean",
  tlsCa: "string",
  tlsCert: "string",
  tlsKey: "string",
  token: "string",
  tokenFile: "string",
  allowPlaintextToken: "boolean",
  timeoutMs: "number",
  retryForMs: "number",
  wait: "boolean",
  daemonProgram: "string",
};

/** Completes and checks the options. */
export function configure(options: Options) {
  checkKeys("the options", options, Object.keys(TYPES));
  for (const [name, type] of Object.entries(TYPES)) {
    const value = options[name as keyof Options] ?? undefined;
    if (value !== undefined && typeof value !== type) refuseType(name, `a ${type}`, value);
  }
  const { env } = process;
  const server = options.server ?? env.FORGE_SERVER;
  const address = server || privateAddress();
  const addresses = listed(address).map(checkedAddress);
  const isLocal = addresses.every(isOnThisMachine);
  const tls = tlsCredentials(options);

  const metadata = new Metadata();
  const token = (options.token ?? read(options.tokenFile ?? env.FORGE_TOKEN_FILE) ?? env.FORGE_TOKEN)
    ?.toString()
    .trim();
  if (token) {
    if (!/^[!-~]+$/.test(token)) refuse("a token is one word of printable ASCII");
    if (!isLocal && !tls && !options.allowPlaintextToken) {
      refuse(`the token would cross the network to ${address} unencrypted; use TLS`);
    }
    metadata.set("authorization", `Bearer ${token}`);
  }
  return {
    address,
    addresses,
    isPrivate: !server,
    isLocal,
    credentials: tls ?? credentials.createInsecure(),
    metadata,
    author: options.author || env.FORGE_AUTHOR || env.USER || env.LOGNAME || accountName(),
    timeoutMs: options.timeoutMs ?? 600_000,
    retryForMs: options.retryForMs ?? (address.startsWith("unix:") ? 10_000 : 120_000),
    wait: options.wait ?? false,
    daemonProgram: options.daemonProgram || "forge-server",
  };
}

/** The path of a lone socket may hold a comma. */
function listed(text: string): string[] {
  const parts = text.split(",").map((part) => part.trim());
  const isPath = text.startsWith("unix:") && !parts.every((part) => /^unix:|^[^/]+:\d+$/.test(part));
  return isPath || parts.length === 1 ? [text] : parts;
}

function isOnThisMachine(address: string): boolean {
  const host = address.slice(0, address.lastIndexOf(":"));
  return (
    address.startsWith("unix:") || ["localhost", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."))
  );
}

function checkedAddress(address: string): string {
  if (address.startsWith("unix:")) {
    const length = Buffer.byteLength(address) - "unix:".length;
    if (length < 1 || length > LONGEST_SOCKET_PATH) {
      refuse(`the path of a socket takes 1 to ${LONGEST_SOCKET_PATH} bytes: ${address}`);
    }
  } else if (!/^[^/]+:\d+$/.test(address)) {
    refuse(`"${address}" is not an address; write unix:PATH or HOST:PORT`);
  }
  return address;
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no account.
    return `uid-${process.getuid?.()}`;
  }
}

function tlsCredentials(options: Options): ChannelCredentials | undefined {
  const { env } = process;
  const authorities = read(options.tlsCa ?? env.FORGE_TLS_CA);
  const key = read(options.tlsKey ?? env.FORGE_TLS_KEY);
  const certificate = read(options.tlsCert ?? env.FORGE_TLS_CERT);
  if (!key !== !certificate) refuse("mutual TLS takes both a certificate and its key");
  const wanted = authorities || key || (options.tls ?? env.FORGE_TLS === "1");
  return wanted ? credentials.createSsl(authorities ?? systemAuthorities(), key, certificate) : undefined;
}

function read(path: string | undefined): Buffer | undefined {
  return path ? readFileSync(path) : undefined;
}

function refuse(message: string): never {
  throw new ForgeError("INVALID_ARGUMENT", message);
}

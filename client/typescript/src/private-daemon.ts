// Finds and starts the user's own daemon, by the same rules and under the same lock as forge-client.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { createConnection } from "node:net";
import { isAbsolute, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "./errors.js";

const SOCKET = "forge.sock";
const RUNTIME_LINK = ".local/state/forge/runtime";
const PATIENCE_MS = 60_000;
// A daemon whose socket is gone, as after a logout, takes this long at most to notice and let go of the data folder.
const HAND_OVER_MS = 15_000;
const HAND_OVER_PAUSE_MS = 250;
const IN_USE = "is in use by another forge-server";

export function privateAddress(): string {
  return `unix:${join(runtimeFolder(), SOCKET)}`;
}

/** Returns once the daemon accepts connections. However many callers race, one daemon starts, and outlives them. */
export async function ensurePrivateDaemon(program: string): Promise<void> {
  const folder = runtimeFolder();
  if (await listening(folder)) return;
  const lockFile = join(folder, "start.lock");
  const lock = open(lockFile);
  try {
    if (!(await takeLock(lock))) unavailable(`another client is stuck starting the daemon; it holds ${lockFile}`);
    if (await listening(folder)) return;
    const giveUpAt = performance.now() + HAND_OVER_MS;
    for (;;) {
      const failure = await start(program, folder);
      if (!failure) return;
      if (!failure.includes(IN_USE)) unavailable(failure);
      if (performance.now() > giveUpAt) unavailable(`${failure} (\`forge-client daemon stop\` stops a private daemon)`);
      await sleep(HAND_OVER_PAUSE_MS);
    }
  } finally {
    closeSync(lock);
  }
}

/** Returns what the daemon said, if it did not start. */
async function start(program: string, folder: string): Promise<string | undefined> {
  const log = join(folder, "forge.log");
  const offset = existsSync(log) ? statSync(log).size : 0;
  const daemon = await spawnDetached(program, log);
  const deadline = performance.now() + PATIENCE_MS;
  const starting = () => daemon.exitCode === null && daemon.signalCode === null && performance.now() < deadline;
  while (starting() && !(await listening(folder))) await sleep(5);
  if (await listening(folder)) return undefined;
  const lastLine = readFileSync(log).subarray(offset).toString().trimEnd().split("\n").at(-1);
  return `the daemon did not start; ${log} ends with: ${lastLine}`;
}

/**
 * Node has no flock(2), so flock(1) locks the open file, which stays locked until we close it. Where that program is
 * missing, racing callers may each spawn a daemon, and the daemon's own locks let one live.
 */
async function takeLock(file: number): Promise<boolean> {
  const helper = spawn("flock", ["3"], { stdio: ["ignore", "ignore", "ignore", file] });
  const timer = setTimeout(() => helper.kill(), PATIENCE_MS);
  await once(helper, "exit").catch(() => {});
  clearTimeout(timer);
  return !helper.killed;
}

/** The daemon keeps nothing of ours: no terminal, no working folder, and no pipe whose end someone might await. */
async function spawnDetached(program: string, log: string): Promise<ChildProcess> {
  const output = open(log);
  try {
    const path = program.includes("/") ? resolve(program) : program;
    const daemon = spawn(path, { cwd: "/", detached: true, stdio: ["ignore", output, output] });
    await once(daemon, "spawn");
    daemon.unref();
    return daemon;
  } catch (error) {
    const remedy = "put it on PATH, or give the address of a daemon";
    unavailable(`no daemon is running, and ${program} cannot be started (${codeOf(error)}); ${remedy}`);
  } finally {
    closeSync(output);
  }
}

function open(file: string): number {
  try {
    return openSync(file, "a", 0o600);
  } catch (error) {
    unavailable(`cannot open ${file} (${codeOf(error)})`);
  }
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

function unavailable(message: string): never {
  throw new ForgeError("UNAVAILABLE", message);
}

function chooseRuntimeFolder(user: number | undefined): string {
  const base = process.env.XDG_RUNTIME_DIR ?? "";
  if (isAbsolute(base)) return join(base, "forge");
  // MCP hosts and cron drop the variable. The value that the daemon last had, or else the usual one, leads to it.
  for (const known of [rememberedRuntimeBase(), `/run/user/${user}`]) {
    const info = existsSync(known) ? statSync(known) : undefined;
    if (info?.isDirectory() && info.uid === user) return join(known, "forge");
  }
  return `/tmp/forge-${user}`;
}

function rememberedRuntimeBase(): string {
  try {
    return process.env.HOME ? readlinkSync(join(process.env.HOME, RUNTIME_LINK)) : "";
  } catch {
    return "";
  }
}

function runtimeFolder(): string {
  const user = process.geteuid?.();
  const folder = chooseRuntimeFolder(user);
  const remedy = "set XDG_RUNTIME_DIR to a folder of your own";
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") unavailable(`cannot create ${folder} (${codeOf(error)}); ${remedy}`);
  }
  const info = lstatSync(folder);
  if (!info.isDirectory() || info.uid !== user || info.mode & 0o077) {
    const problem = `${folder} is not a private folder of yours (mode 0700)`;
    throw new ForgeError("PERMISSION_DENIED", `${problem}; remove it, or ${remedy}`);
  }
  return folder;
}

function listening(folder: string): Promise<boolean> {
  const probe = createConnection(join(folder, SOCKET));
  return once(probe, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}

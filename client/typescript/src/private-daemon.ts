// Finds and starts the user's own daemon, by the same rules as forge-client.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, statSync } from "node:fs";
import { createConnection } from "node:net";
import { isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ForgeError } from "./errors.js";

const SOCKET = "forge.sock";

export function privateAddress(): string {
  return `unix:${join(runtimeFolder(), SOCKET)}`;
}

/**
 * Returns once the daemon accepts connections. Node cannot take the lock under which the other clients start it, so
 * racing callers may each spawn one: the daemon's own locks let one live, and the callers all wait for that one.
 */
export async function ensurePrivateDaemon(patienceMs: number): Promise<void> {
  const folder = runtimeFolder();
  if (await listening(folder)) return;
  const log = join(folder, "forge.log");
  const output = openSync(log, "a", 0o600);
  const daemon = spawn("forge-server", { cwd: "/", detached: true, stdio: ["ignore", output, output] });
  closeSync(output);
  await once(daemon, "spawn").catch(() => {
    throw new ForgeError("UNAVAILABLE", "no daemon is running; put forge-server on PATH, or give the address of one");
  });
  daemon.unref();
  const deadline = Date.now() + patienceMs;
  while (!(await listening(folder))) {
    if (Date.now() > deadline) throw new ForgeError("UNAVAILABLE", `the daemon has not started; see ${log}`);
    await sleep(10);
  }
}

function chooseRuntimeFolder(user: number | undefined): string {
  const base = process.env.XDG_RUNTIME_DIR ?? "";
  if (isAbsolute(base)) return join(base, "forge");
  // MCP hosts and cron drop the variable. Its usual value still leads to the daemon that the user's shell has.
  const usual = `/run/user/${user}`;
  const info = existsSync(usual) ? statSync(usual) : undefined;
  return info?.isDirectory() && info.uid === user ? join(usual, "forge") : `/tmp/forge-${user}`;
}

function runtimeFolder(): string {
  const user = process.geteuid?.();
  const folder = chooseRuntimeFolder(user);
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EEXIST") {
      const remedy = "set XDG_RUNTIME_DIR to a folder of your own";
      throw new ForgeError("UNAVAILABLE", `cannot create ${folder} (${code}); ${remedy}`);
    }
  }
  const info = lstatSync(folder);
  if (!info.isDirectory() || info.uid !== user || info.mode & 0o077) {
    throw new ForgeError("PERMISSION_DENIED", `${folder} is not a private folder of yours (mode 0700); remove it`);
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

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { BeliefService } from "../../../client/web/src/generated/forge/v1/belief_service_pb";
import { ContradictionService } from "../../../client/web/src/generated/forge/v1/contradiction_service_pb";
import { SessionService } from "../../../client/web/src/generated/forge/v1/session_service_pb";

process.env.PATH = `${process.env.FORGE_BIN_DIR}${delimiter}${process.env.PATH}`;
for (const name of Object.keys(process.env)) if (name.startsWith("FORGE_")) delete process.env[name];

/** Runs clean-ups, as a test does. */
export type Owner = Pick<TestContext, "after">;

/** Not under TMPDIR, which may be too long for the path of a socket. */
export const scratchFolder = () => mkdtempSync("/tmp/forge-test.");

/** The Connect library's own clients. */
export function connect(baseUrl: string, { token = "", useBinaryFormat = false } = {}) {
  const sendToken: Interceptor = (next) => (request) => {
    if (token) request.header.set("Authorization", `Bearer ${token}`);
    return next(request);
  };
  const transport = createConnectTransport({ baseUrl, useBinaryFormat, interceptors: [sendToken] });
  return {
    beliefs: createClient(BeliefService, transport),
    contradictions: createClient(ContradictionService, transport),
    sessions: createClient(SessionService, transport),
  };
}

export type Api = ReturnType<typeof connect>;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The real forge-server on a scratch folder. It keeps its data and its port across restarts. */
export class Daemon {
  readonly url: string;
  readonly api: Api;
  readonly #folder = scratchFolder();
  readonly #flags: string[];
  #process?: ChildProcess;

  private constructor(port: number, tokens: string[], flags: string[]) {
    const path = (name: string) => join(this.#folder, name);
    this.url = `http://127.0.0.1:${port}`;
    this.api = connect(this.url, { token: tokens[0]?.split(" ")[0] });
    this.#flags = ["--data-dir", path("data"), "--listen", `unix:${path("socket")}`, "--log-level", "error"];
    this.#flags.push("--http-listen", `127.0.0.1:${port}`, ...flags);
    if (tokens.length > 0) {
      writeFileSync(path("tokens"), `${tokens.join("\n")}\n`, { mode: 0o600 });
      this.#flags.push("--tokens", path("tokens"));
    }
  }

  /** `tokens` are the lines of a tokens file, and `api` uses the first. */
  static async start(owner: Owner, { tokens = [] as string[], flags = [] as string[] } = {}): Promise<Daemon> {
    const daemon = new Daemon(await freePort(), tokens, flags);
    owner.after(async () => {
      await daemon.kill();
      rmSync(daemon.#folder, { recursive: true });
    });
    await daemon.revive();
    return daemon;
  }

  /** Returns once it answers. */
  async revive(): Promise<void> {
    this.#process = spawn("forge-server", this.#flags, { stdio: ["ignore", "ignore", "inherit"] });
    await once(this.#process, "spawn");
    while (!(await this.api.sessions.listSessions({}).catch(() => undefined))) {
      if (this.#process.exitCode !== null || this.#process.signalCode) throw new Error("forge-server did not start");
      await setTimeout(10);
    }
  }

  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "node:test";
import { Client, type Options, Session } from "forge-beliefs";

process.env.PATH = `${process.env.FORGE_BIN_DIR}${delimiter}${process.env.PATH}`;
for (const name of Object.keys(process.env)) if (name.startsWith("FORGE_")) delete process.env[name];

/** The real forge-server on a scratch folder. It keeps its data across restarts, and ends with the test. */
export class Daemon {
  // Not under TMPDIR, which may be too long for the path of a socket.
  readonly folder = mkdtempSync("/tmp/forge-test.");
  address = `unix:${join(this.folder, "socket")}`;
  readonly #clients: Client[] = [];
  #process?: ChildProcess;

  constructor(test: TestContext) {
    test.after(async () => {
      for (const client of this.#clients) client.close();
      await this.kill();
      rmSync(this.folder, { recursive: true });
    });
  }

  /** Returns at once: the clients wait for it. */
  start(...flags: string[]): this {
    const common = ["--data-dir", join(this.folder, "data"), "--listen", this.address, "--log-level", "error"];
    this.#process = spawn("forge-server", [...common, ...flags], { stdio: "inherit" });
    return this;
  }

  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  connect(options: Options = {}): Session {
    const client = new Client({ server: this.address, author: "ada", wait: true, retryForMs: 30_000, ...options });
    this.#clients.push(client);
    return new Session(client, "test");
  }
}

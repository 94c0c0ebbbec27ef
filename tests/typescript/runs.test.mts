import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, v1 } from "forge-beliefs";
import { Daemon } from "./daemon.mjs";

const CHECK = ["sh", "-c", "grep -q good code && echo 3 passed in 0.01s"];

function project(daemon: Daemon): string {
  const folder = join(daemon.folder, "app");
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", folder]);
  writeFileSync(join(folder, "code"), "bad");
  return folder;
}

test("a run settles an expectation, and goes stale with the next edit", async (t) => {
  const daemon = new Daemon(t).start();
  const session = daemon.connect();
  const cwd = project(daemon);
  const red = await session.run(CHECK, { cwd, tests: "typo" });
  assert.deepEqual([red.exitStatus, red.recorded?.id, red.error?.code], [1, "b1", "NOT_FOUND"]);

  const hope = await session.expect("The check is green", { because: await session.did("Mended the code") });
  writeFileSync(join(cwd, "code"), "good");
  const { run, recorded } = await session.run(CHECK, { cwd, tests: hope, id: "proof" });
  assert.deepEqual([run.tests?.passed, run.outputBytes], [3, 18]);
  assert.equal(recorded?.settled[0]?.belief?.outcome, v1.AttemptOutcome.WORKED);
  assert.deepEqual((await session.infer("It is fixed", { because: "proof" })).response.outcome?.advice, []);

  writeFileSync(join(cwd, "code"), "good, and more");
  assert.match(String(await session.infer("Ready to commit", { because: "proof" })), /which is stale/);
  assert.match((await session.status()).briefing, /Stale evidence/);
});

test("the default session is the project's", (t) => {
  const daemon = new Daemon(t);
  const before = process.cwd();
  process.chdir(project(daemon));
  try {
    writeFileSync(".forge-session", "app/{branch}\n");
    assert.equal(connect(undefined, { server: daemon.address }).name, "app/main");
  } finally {
    process.chdir(before);
  }
});

// Tokens, and the private daemon's secret.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { Agent } from "./support/agent.mjs";
import { button, connection, lacks, link, open, region, shows, submit } from "./support/browser.mjs";
import { Daemon, scratchFolder } from "./support/daemon.mjs";
import { LAG_GOAL, tellLagStory } from "./support/stories.mjs";

const WRITER = "writer-0123456789abcdef";
const READER = "reader-0123456789abcdef";

test("a token decides who the person is, and what they may see and do", async (t) => {
  const { api, url } = await Daemon.start(t, { tokens: [`${WRITER} maria write`, `${READER} guest read billing`] });
  const { claude, pollConflict } = await tellLagStory(api);
  await new Agent(api, "payroll", "").setGoal("Salaries are wrong");
  const page = await open(t, `${url}/#/s/billing-lag/board?belief=b5`);
  const signIn = async (token: string) => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await button(page, "Sign in").click();
  };
  await shows(page, "This daemon needs a token", "forge-client ui");
  await signIn("wrong ✗");
  await shows(page, "does not know this token");

  await signIn(READER);
  await shows(page, "Read-only", "guest", "Five minutes is ample");
  assert.deepEqual(await page.getByRole("button").allTextContents(), ["Sign out", "Post-mortem"]);
  await link(region(page, "Belief b5"), pollConflict).click();
  await region(page, "Suspects").waitFor();
  assert.deepEqual(await page.getByRole("button").allTextContents(), ["Sign out", "Post-mortem"]);
  await page.goto(`${url}/#/s/payroll`);
  await link(page, "See all sessions").click();
  await shows(page, LAG_GOAL);
  await lacks(page, "Salaries");

  await Promise.all([page.waitForEvent("load"), button(page, "Sign out").click()]);
  await signIn(WRITER);
  await link(page, LAG_GOAL).click();
  await button(page, "Add belief").click();
  await page.getByLabel("Statement").fill("The tax team has been paged");
  await lacks(page, "Your name");
  await submit(page, "Add");
  assert.equal((await claude.status()).session?.totalBeliefs, 36);
});

test("forge-client ui leads to the private daemon, and a new link revives an open tab", async (t) => {
  const home = scratchFolder();
  const scratch = { HOME: home, XDG_RUNTIME_DIR: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  const env = { ...process.env, ...scratch, FORGE_SESSION: "my work/#1", FORGE_AUTHOR: "María R" };
  const client = async (...words: string[]) =>
    (await promisify(execFile)("forge-client", words, { env, cwd: home })).stdout;
  const invitation = async () => (await client("ui")).match(/http:\S+/)?.[0] ?? "";
  t.after(async () => {
    await client("daemon", "stop");
    rmSync(home, { recursive: true });
  });

  await client("belief", "add", "DNS is slow", "--kind", "hypothesis");
  const address = await invitation();
  assert.match(address, /secret=/);
  const page = await open(t, address);
  await shows(page, "DNS is slow");
  await shows(page.getByRole("banner"), "María R", "my work/#1");
  assert.equal(new URL(page.url()).hash, "#/s/my%20work%2F%231/briefing");
  await shows(await open(t, page.url()), "This daemon needs a token");

  await client("daemon", "stop");
  await shows(page, "The daemon is away");
  await client("belief", "add", "The proxy buffers", "--kind", "hypothesis");
  const renewed = await invitation();
  await shows(connection(page), "Locked");
  await (await page.context().newPage()).goto(renewed);
  await shows(page, "The proxy buffers");
  await shows(connection(page), /^Live/);
});

// The page while the session changes and the daemon comes and goes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, on } from "./support/agent.mjs";
import { button, connection, lacks, link, open, region, shows, submit, tab } from "./support/browser.mjs";
import { Daemon } from "./support/daemon.mjs";
import { tellLagStory, tellLongStory } from "./support/stories.mjs";

test("two agents write, and the reader keeps their place", async (t) => {
  const { api, url } = await Daemon.start(t);
  const ada = await tellLongStory(api, "long", 100);
  const bob = new Agent(api, "long", "bob");
  const page = await open(t, `${url}/#/s/long/beliefs`);
  const reading = link(page.locator(".page"), "(note 52)");
  await reading.click();
  await button(page, "Retract").click();
  await page.getByLabel("Reason").fill("Half a thought");
  const before = await reading.boundingBox();

  const write = async (agent: Agent) => {
    for (let i = 0; i < 40; i++) await agent.add("", `Probe ${i} by ${agent.target.options.author} came back`);
  };
  await Promise.all([write(ada), write(bob)]);
  await shows(page, "Probe 39 by claude", "Probe 39 by bob", "180 beliefs");

  assert.ok(Math.abs(((await reading.boundingBox())?.y ?? Number.NaN) - (before?.y ?? 0)) < 2);
  assert.equal(await page.locator(":focus").inputValue(), "Half a thought");
  assert.match(page.url(), /belief=n52$/);
});

test("the board, the panel and the graph follow the agents, and the past stays put", async (t) => {
  const { api, url } = await Daemon.start(t);
  const { claude, codex } = await tellLagStory(api);
  const page = await open(t, `${url}/#/s/billing-lag/board?belief=skew`);
  await shows(region(page, "Open"), "hot partitions");
  const { revision } = await codex.add("even", "Lag is even across all partitions", { refutes: ["skew"] });
  await shows(region(page, "Ruled out"), "hot partitions");
  await shows(region(page, "Evidence against"), "Lag is even");

  await tab(page, "Graph").click();
  const box = link(region(page, "Graph"), "hot partitions");
  await button(page, "Zoom in").click();
  const before = await box.boundingBox();
  await claude.add("later", "The rollback has finished", { dependsOn: on("b30") });
  await shows(region(page, "Graph"), "The rollback has finished");
  assert.equal(Math.round((await box.boundingBox())?.width ?? 0), Math.round(before?.width ?? Number.NaN));

  await page.goto(`${url}/#/s/billing-lag/beliefs?at=${revision}`);
  await shows(page, "36 beliefs");
  await claude.add("last", "Lag has begun to fall");
  await shows(page, `${revision} of ${revision + 2n}`, "36 beliefs");
});

test("it says when the daemon is away, and catches up after a restart", async (t) => {
  const daemon = await Daemon.start(t);
  const ada = new Agent(daemon.api, "s", "ada");
  await ada.suppose("dns", "DNS is slow");
  const page = await open(t, `${daemon.url}/#author=maria&session=s`);
  await shows(connection(page), /^Live/);
  await shows(page, "DNS is slow");

  await daemon.kill();
  await shows(page, "The daemon is away", "DNS is slow");
  await button(page, "Add belief").click();
  await page.getByLabel("Statement").fill("Typed while it was away");
  await button(page, "Add").click();
  await shows(page.getByRole("dialog"), "The daemon did not answer");

  // The page cannot reconnect until the write that it is to miss has been made.
  await page.route("**/Watch", (route) => route.abort());
  await daemon.revive();
  await ada.suppose("proxy", "The proxy buffers");
  await page.unrouteAll();
  await shows(region(page, "Still open"), "The proxy buffers");
  await lacks(page, "The daemon is away");
  await submit(page, "Add");
  await shows(page, "3 beliefs");
});

test("a hidden tab gives up its watch, and a refused one is made up for", async (t) => {
  const { api, url } = await Daemon.start(t, { flags: ["--max-watchers", "1"] });
  const ada = new Agent(api, "s", "ada");
  await ada.suppose("dns", "DNS is slow");
  const first = await open(t, `${url}/#/s/s`);
  await shows(connection(first), /^Live/);
  const second = await open(t, `${url}/#/s/s`);
  await shows(connection(second), "Not live");
  await ada.suppose("disk", "The disk is full");
  await shows(second, "The disk is full");

  // Headless Chromium never hides a tab.
  const setHidden = (value: boolean) =>
    first.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setHidden(true);
  await shows(connection(second), /^Live/);
  await second.close();
  await ada.suppose("proxy", "The proxy buffers");
  await setHidden(false);
  await shows(first, "The proxy buffers");
});

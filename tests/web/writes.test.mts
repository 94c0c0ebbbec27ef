// A person steps in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BeliefKind, BeliefState, ContradictionStatus, SessionState, Standing } from "./support/agent.mjs";
import { button, link, open, region, shows, submit } from "./support/browser.mjs";
import { Daemon } from "./support/daemon.mjs";
import { tellLagStory } from "./support/stories.mjs";

test("a person, under their own name", async (t) => {
  const { api, url } = await Daemon.start(t);
  const { claude, pollConflict, handlerConflict } = await tellLagStory(api);
  const page = await open(t, `${url}/#/s/billing-lag/board`);
  const form = page.getByRole("dialog");
  const select = (selection: string) => page.goto(`${url}/#/s/billing-lag/board?${selection}`);
  const contradiction = async (contradictionId: string) =>
    (await api.contradictions.getContradiction({ session: "billing-lag", contradictionId })).contradiction;
  const latestAuthor = async () => (await claude.status()).recentEvents.at(-1)?.author;

  await t.test("adds a belief, once the daemon has said what is wrong with it", async () => {
    await button(page, "Add belief").click();
    await form.getByLabel("Statement").fill("The mesh adds a hop to every tax call");
    await form.getByLabel("Kind").selectOption(String(BeliefKind.HYPOTHESIS));
    await form.getByRole("combobox", { name: "Rests on" }).selectOption("b23");
    await form.getByLabel("Exact claim").fill("hops = = 2");
    await form.getByLabel("Your name").fill("maria");
    await button(form, "Add").click();
    await shows(form.getByRole("alert"), /claim/i);
    await form.getByLabel("Exact claim").fill("");
    await submit(page, "Add");
    await link(region(page, "Open"), /The mesh adds a hop.*maria/).click();
    await shows(region(page, "Rests on"), "mean latency");
  });

  await t.test("does not write twice when a reply is lost", async () => {
    const before = (await claude.status()).revision;
    await page.route("**/AddBelief", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, "Add belief").click();
    await form.getByLabel("Statement").fill("Paged the tax team");
    await form.getByLabel("Kind").selectOption(String(BeliefKind.ACTION));
    await button(form, "Add").click();
    await shows(form, "The daemon did not answer");
    await submit(page, "Add");
    assert.equal((await claude.status()).revision, before + 1n);
  });

  await t.test("settles by what they saw, reopens, and settles by a recorded belief", async () => {
    await select("belief=skew");
    await button(region(page, "Belief skew"), "Settle").click();
    await form.getByLabel("What you saw").fill("Lag is even across the partitions");
    await submit(page, "Settle");
    await shows(region(page, "Evidence against"), "Lag is even", "maria");
    await shows(page.getByRole("status", { name: "Receipt" }), "Settled skew", "was refuted");

    await button(page, "Settle").click();
    await form.getByLabel("Open again").check();
    await submit(page, "Settle");
    assert.equal((await claude.get("skew")).standing, Standing.OPEN);

    await button(page, "Settle").click();
    await form.getByLabel("Confirmed").check();
    await form.getByLabel("A belief in this session").check();
    await form.getByRole("searchbox").fill("b28");
    await form.getByRole("option", { name: "among the matches" }).waitFor({ state: "attached" });
    await form.getByRole("combobox", { name: "Evidence" }).selectOption("b28");
    await submit(page, "Settle");
    assert.deepEqual((await claude.get("skew")).evidenceFor, ["b28"]);
  });

  await t.test("retracts and restores", async () => {
    await select("belief=b2");
    await button(region(page, "Belief b2"), "Retract").click();
    await form.getByLabel("Reason").fill("That was staging");
    await submit(page, "Retract");
    await shows(region(page, "Belief b2"), "maria: That was staging");
    assert.equal((await claude.get("ample")).state, BeliefState.COLLAPSED);
    await button(page, "Restore").click();
    await submit(page, "Restore");
    assert.equal((await claude.get("ample")).state, BeliefState.LIVE);
    assert.equal(await latestAuthor(), "maria");
  });

  await t.test("resolves by retracting the first suspect", async () => {
    await select(`contradiction=${pollConflict}`);
    await button(page, "Resolve").click();
    await form.getByLabel("Reason").fill("Read the config dump");
    await submit(page, "Resolve");
    await shows(region(page, `Contradiction ${pollConflict}`), "Resolved", "maria: Read the config dump");
    assert.equal((await claude.get("b5")).state, BeliefState.RETRACTED);
  });

  await t.test("ignores and reopens", async () => {
    await select(`contradiction=${handlerConflict}`);
    await button(page, "Ignore").click();
    await form.getByLabel("Reason").fill("Old news");
    await submit(page, "Ignore");
    assert.equal((await contradiction(handlerConflict))?.status, ContradictionStatus.IGNORED);
    await button(page, "Reopen").click();
    await submit(page, "Reopen");
    assert.equal((await contradiction(handlerConflict))?.status, ContradictionStatus.ACTIVE);
  });

  await t.test("concludes", async () => {
    await page.goto(`${url}/#/s/billing-lag/briefing?belief=cache`);
    await button(page, "Name as cause").click();
    await form.getByRole("combobox", { name: "Fix" }).selectOption("b30");
    await form.getByLabel("What remains").fill("Refund double charges");
    await submit(page, "Conclude");
    await shows(page.locator(".findings"), "lost its cache", "rolled back", "Refund double charges");
    assert.equal((await claude.status()).session?.state, SessionState.SOLVED);
    assert.equal(await latestAuthor(), "maria");
  });
});

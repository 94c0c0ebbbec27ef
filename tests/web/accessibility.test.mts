// The page by keyboard, and as axe sees it.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { BeliefState } from "./support/agent.mjs";
import { button, link, open, PHONE, region, shows, tab } from "./support/browser.mjs";
import { Daemon } from "./support/daemon.mjs";
import { LAG_GOAL, tellLagStory } from "./support/stories.mjs";

async function assertAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}: ${failureSummary}`));
  });
  assert.deepEqual(faults, [], `at ${page.url()}`);
}

for (const [setting, options] of Object.entries({
  "in light, on a desk": { colorScheme: "light" },
  "in dark, on a phone": { colorScheme: "dark", ...PHONE },
} as const)) {
  test(`axe finds nothing serious, and nothing overflows, ${setting}`, async (t) => {
    const daemon = await Daemon.start(t);
    const { pollConflict } = await tellLagStory(daemon.api);
    const page = await open(t, daemon.url, options);
    const background = await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    assert.equal(Number(background.match(/\d+/)) < 128, options.colorScheme === "dark");

    // Each place, with something that shows only once it has loaded.
    for (const [place, sign] of Object.entries({
      "s/nonesuch": "There is no session of this name",
      "?q=billing": "Matching beliefs",
      "s/billing-lag/briefing": "Where beliefs conflict",
      "s/billing-lag/board": "Failed or reverted",
      "s/billing-lag/timeline?at=12": "Set the goal",
      "s/billing-lag/graph": "conflicts with",
      "s/billing-lag/beliefs?kind=hypothesis": "hot partitions",
      "s/billing-lag/contradictions?closed=1": "Refutation",
      "s/billing-lag/contradictions?belief=b5": "Five minutes is ample",
      [`s/billing-lag/contradictions?contradiction=${pollConflict}`]: "of the suspicion",
    })) {
      await page.goto(`${daemon.url}/#/${place}`);
      await shows(page, sign);
      await assertAccessible(page);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), place);
    }

    await daemon.kill();
    await shows(page, "The daemon is away");
    await button(page, "Resolve").click();
    await page.getByRole("textbox", { name: "Reason" }).fill("Read the config");
    await page.getByLabel("Your name").fill("maria");
    await page.keyboard.press("Enter");
    await shows(page, "The daemon did not answer");
    await assertAccessible(page);
  });
}

test("the keyboard alone goes from the list, through the graph, to a write and back", async (t) => {
  const { api, url } = await Daemon.start(t);
  const { claude } = await tellLagStory(api);
  const page = await open(t, `${url}/#author=maria`);
  const { keyboard } = page;
  const hasFocus = (target: Locator) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target: Locator) => {
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      assert.ok(presses < 60, `Tab never reaches ${target}`);
      await keyboard.press("Tab");
    }
  };
  const choose = (target: Locator) => tabTo(target).then(() => keyboard.press("Enter"));

  await choose(link(page, LAG_GOAL));
  await choose(tab(page, "Graph"));
  await tabTo(button(page, "Zoom in"));
  for (const key of "++++") await keyboard.press(key);
  const box = link(region(page, "Graph"), "The orders topic has 24 partitions");
  await tabTo(box);
  const [frame, before] = [await region(page, "Graph").boundingBox(), await box.boundingBox()];
  assert.ok(frame && before && before.x >= frame.x && before.y >= frame.y && before.y < frame.y + frame.height);
  await keyboard.press("ArrowLeft");
  assert.ok(((await box.boundingBox())?.x ?? 0) > before.x);

  await keyboard.press("Enter");
  assert.ok(await hasFocus(region(page, "Belief b2")));
  await choose(button(page, "Retract"));
  await page.getByRole("dialog").waitFor();
  await keyboard.type("That was staging");
  await choose(button(page.getByRole("dialog"), "Retract"));
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.ok(await hasFocus(button(page, "Restore")));
  assert.equal((await claude.get("b2")).state, BeliefState.RETRACTED);

  await keyboard.press("Escape");
  await region(page, "Belief b2").waitFor({ state: "detached" });
  assert.ok(await hasFocus(box));

  await tabTo(page.getByRole("slider"));
  await keyboard.press("Home");
  await shows(page, "as of revision 1.");
});

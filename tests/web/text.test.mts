// Whatever users write stays text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, BeliefKind, on } from "./support/agent.mjs";
import { link, open, PHONE, region, shows, tab } from "./support/browser.mjs";
import { Daemon } from "./support/daemon.mjs";

const MARKUP = `<img src=x onerror=alert(1)><script>alert(2)</script><b>&amp;</b> [a](javascript:alert(3))`;
const AWKWARD_NAME = "a/b #1 %2F+&?<i>";
const AWKWARD_ID = "a/b#1%2F+&?<i>";
const LONG = `Traceback:\n  ${"x".repeat(3000)}\n${"  at a frame\n".repeat(300)}`.trim();
const HEBREW = "השרת איטי מאוד (proxy)";

test("markup, awkward names and long or right-to-left statements, on a phone", async (t) => {
  const { api, url } = await Daemon.start(t);
  const agent = new Agent(api, AWKWARD_NAME, "<u>eve</u>");
  await agent.setGoal(MARKUP);
  await agent.suppose(AWKWARD_ID, MARKUP);
  await agent.add("constructor", LONG, { kind: BeliefKind.HYPOTHESIS, dependsOn: on(AWKWARD_ID) });
  await agent.add("__proto__", `Seen: ${MARKUP}`);
  await agent.add("rtl", HEBREW, { dependsOn: on("__proto__") });
  await api.contradictions.reportContradiction({
    ...agent.target,
    beliefIds: ["__proto__", "rtl"],
    description: MARKUP,
  });

  const page = await open(t, url, PHONE);
  const assertOnlyText = async () => {
    assert.equal(await page.locator("#app :is(img, script, b, i, u, [href^=javascript])").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  };
  await shows(page, MARKUP, AWKWARD_NAME, "<u>eve</u>");
  await assertOnlyText();
  await link(page, MARKUP).click();
  for (const view of ["Briefing", "Board", "Timeline", "Graph", "Contradictions", "Beliefs"]) {
    await tab(page, view).click();
    await page.locator("[aria-current=page]", { hasText: view }).waitFor();
    await shows(page.locator(".view-bar + *"), MARKUP);
    await assertOnlyText();
  }

  assert.equal(await page.getByText(HEBREW).evaluate((text) => getComputedStyle(text).direction), "rtl");
  await link(page, "Traceback").click();
  assert.equal(await region(page, "Belief constructor").locator(".subject > .statement").innerText(), LONG);
  await link(region(page, "Rests on"), MARKUP).click();
  await page.reload();
  await shows(region(page, `Belief ${AWKWARD_ID}`), MARKUP);
  await assertOnlyText();
});

test("the page's policy forbids what markup would need", async (t) => {
  const { url } = await Daemon.start(t);
  const policy = (await fetch(url)).headers.get("content-security-policy") ?? "";
  assert.match(policy, /default-src 'none'.*script-src 'self';.*require-trusted-types-for 'script'/);
  assert.doesNotMatch(policy, /unsafe/);
});

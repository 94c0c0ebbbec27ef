// What each view shows.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Agent } from "./support/agent.mjs";
import { button, lacks, link, open, region, shows, tab } from "./support/browser.mjs";
import { Daemon } from "./support/daemon.mjs";
import { LAG_GOAL, tellLagStory, tellLongStory } from "./support/stories.mjs";

test("sessions are listed as they come, latest first, and searched together", async (t) => {
  const { api, url } = await Daemon.start(t);
  const page = await open(t, url);
  await shows(page, "No sessions yet", "forge-client session goal");

  await tellLagStory(api);
  const ada = new Agent(api, "uploads", "ada");
  await ada.add("nginx", "The proxy buffers the whole body");
  await api.sessions.updateInvestigation({ ...ada.target, goal: "Uploads time out", causeId: "nginx" });
  const sessions = page.getByRole("listitem");
  await shows(sessions.nth(0), "Uploads time out", "Solved", "The proxy buffers", "ada");
  await shows(sessions.nth(1), LAG_GOAL, "Open", "2 open alarms", "35 beliefs", "codex", /just now|min ago/);

  const search = page.getByRole("searchbox");
  await search.fill("zeppelin");
  await shows(page, "No belief matches");
  await search.fill("proxy partitions");
  await shows(region(page, "Matching beliefs"), "billing-lag", "uploads");
  await page.reload();
  await link(region(page, "Matching beliefs"), "The proxy buffers").click();
  await shows(region(page, "Belief nginx"), "The proxy buffers the whole body", "Cause");
});

test("an investigation", async (t) => {
  const { api, url } = await Daemon.start(t);
  const { claude, pollConflict } = await tellLagStory(api);
  const page = await open(t, url);
  const visit = (place: string) => page.goto(`${url}/#/s/billing-lag/${place}`);

  await t.test("opens on the briefing", async () => {
    await link(page, LAG_GOAL).click();
    await shows(page, (await claude.status()).nextStep);
    await shows(region(page, "Where beliefs conflict"), "is 300000", "= 60000", "purely local work");
    await shows(region(page, "Still open"), "hot partitions");
    await shows(region(page, "Ruled out"), "Long GC pauses", "was 85 ms");
    await shows(region(page, "Tried"), "Failed", "Worked", "Pending");
  });

  await t.test("has a board by standing", async () => {
    await tab(page, "Board").click();
    await shows(region(page, "Open"), "hot partitions", "lost its cache");
    await shows(region(page, "Confirmed"), "A full batch of 500");
    await shows(region(page, "Ruled out"), "A surge of orders");
    await shows(region(page, "Pending"), "rolled back");
    await shows(region(page, "Worked"), "lowered max.poll.records");
    await shows(region(page, "Failed or reverted"), "raised session.timeout.ms");
  });

  await t.test("has a timeline by author", async () => {
    await tab(page, "Timeline").click();
    const commits = page.getByRole("list", { name: "Commits" });
    await shows(commits.getByRole("listitem").first(), "gemini", "purely local work");
    await button(page, "Show more").click();
    await shows(commits.getByRole("listitem").last(), "claude", LAG_GOAL);
    await link(page.getByRole("navigation", { name: "Authors" }), "codex").click();
    await lacks(commits, LAG_GOAL);
    assert.deepEqual(new Set(await commits.locator(".who").allTextContents()), new Set(["codex"]));
  });

  await t.test("has a graph that zooms, pans and focuses", async () => {
    await tab(page, "Graph").click();
    const boxes = region(page, "Graph").getByRole("link");
    await boxes.nth(34).waitFor();
    const places = () => boxes.evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON() as DOMRect));
    const before = await places();
    const overlap = (a: DOMRect, b: DOMRect) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!before.some((a) => before.some((b) => overlap(a, b))));
    assert.equal(await page.locator(".sheet .line.conflicts").count(), 2);

    await button(page, "Zoom in").click();
    const [zoomed] = await places();
    assert.ok(zoomed && before[0] && zoomed.width > before[0].width);
    await page.mouse.move(600, 500);
    await page.mouse.down();
    await page.mouse.move(650, 500);
    await page.mouse.up();
    assert.equal(Math.round(((await places())[0]?.x ?? 0) - zoomed.x), 50);

    await button(page, "Fit all").click();
    await link(region(page, "Graph"), "Five minutes is ample").click();
    await link(region(page, "Belief ample"), "Focus graph").click();
    await lacks(region(page, "Graph"), "hot partitions");
    await shows(region(page, "Graph"), "24 partitions");
    await link(page, "Show the whole session").click();
    await boxes.nth(34).waitFor();
  });

  await t.test("keeps the selected box in sight when the panel takes room", async () => {
    await visit("graph");
    await page.reload();
    const boxes = region(page, "Graph").getByRole("link");
    await boxes.nth(34).waitFor();
    const lefts = await boxes.evaluateAll((all) => all.map((box) => box.getBoundingClientRect().left));
    await boxes.nth(lefts.indexOf(Math.max(...lefts))).click();
    await page.waitForFunction(() => {
      const edgeOf = (selector: string) => document.querySelector(selector)?.getBoundingClientRect() as DOMRect;
      return edgeOf(".box[aria-current=true]")?.right < edgeOf(".panel")?.left;
    });
  });

  await t.test("filters and searches its beliefs", async () => {
    await visit("beliefs?kind=action&author=codex");
    await shows(page.getByRole("listitem"), "rolled back");
    await lacks(page, "raised session.timeout.ms");
    await page.getByLabel("Author").selectOption("");
    await shows(page, "raised session.timeout.ms", "lowered max.poll.records");
    assert.equal(await page.getByRole("listitem").count(), 3);
    await page.getByRole("searchbox").fill("thread dump");
    await shows(page.getByRole("listitem").first(), "blocked on a socket read");
  });

  await t.test("shows what a belief rests on, its evidence, and what would fall", async () => {
    await visit("board?belief=b11");
    await shows(region(page, "Evidence against"), "was 85 ms");
    await shows(region(page, "Rests on"), "is rebalancing");
    await visit("board?belief=b24");
    await shows(region(page, "Built on it, but would stay"), "lowered max.poll.records");
    await lacks(region(page, "Would fall without it"), "lowered max.poll.records");
    await visit("board?belief=b5");
    await shows(region(page, "Would fall without it"), "Five minutes is ample");
  });

  await t.test("shows a contradiction's members, reasoning and suspects", async () => {
    await link(region(page, "Belief b5"), pollConflict).click();
    const request = { session: "billing-lag", contradictionId: pollConflict };
    const { explanation = [] } = (await api.contradictions.getContradiction(request)).contradiction ?? {};
    assert.notEqual(explanation.length, 0);
    await shows(region(page, "Members"), "is 300000", "= 60000");
    await shows(region(page, "Reasoning"), ...explanation);
    await shows(region(page, "Suspects").getByRole("listitem").first(), "b5", "of the suspicion");
    await page.goBack();
    await region(page, "Belief b5").waitFor();
  });

  await t.test("goes back to any revision, without a fork and without writes", async () => {
    await visit("board");
    const revision = (await claude.get("b12")).revision - 1n;
    await page.getByRole("slider").fill(String(revision));
    await shows(region(page, "Open"), "Long GC pauses");
    await page.reload();
    await shows(page, `as of revision ${revision}.`);
    await link(page, "Long GC pauses").click();
    await shows(region(page, "Belief b11"), "50% confidence");
    assert.deepEqual(await page.getByRole("button").allTextContents(), ["Post-mortem"]);
    await link(page, "Back to now").click();
    await shows(region(page, "Ruled out"), "Long GC pauses");
    assert.equal((await api.sessions.listSessions({})).total, 1);
  });

  await t.test("downloads the post-mortem", async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Post-mortem").click()]);
    assert.equal(download.suggestedFilename(), "billing-lag-post-mortem.md");
    assert.equal(await readFile(await download.path(), "utf8"), (await claude.status()).report);
  });

  await t.test("says what to do about an address that leads nowhere", async () => {
    await visit("board?belief=nonesuch");
    await shows(region(page, "Belief nonesuch"), "This cannot be shown", "See this session's beliefs");
    await visit("board?at=9999");
    await shows(page, "That revision lies in the future");
    await link(page, "Go to the latest revision").click();
    await shows(region(page, "Open"), "hot partitions");
    await page.goto(`${url}/#/s/100%/nonsense?at=x`);
    await shows(page, "There is no session of this name");
    await new Agent(api, "100%", "ada").setGoal("Made later");
    await shows(page, "Made later", "No beliefs yet");
  });
});

test("a long investigation says what each view leaves out", async (t) => {
  const { api, url } = await Daemon.start(t);
  await tellLongStory(api, "long", 500);
  const page = await open(t, `${url}/#/s/long/board`);
  await link(region(page, "Ruled out"), /\d+ earlier/).click();
  await shows(page, "Showing 50 of 500");
  await button(page, "Show more").click();
  await shows(page, "Showing 100 of 500");
  await tab(page, "Graph").click();
  await shows(page, "Showing 50 of 500 beliefs");
  await page.getByLabel("Most beliefs to draw").selectOption("500");
  await page.locator(".box").nth(499).waitFor();
});

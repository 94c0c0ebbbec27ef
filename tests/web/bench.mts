// How the page's speed depends on the size of the session. It prints medians, and ratios from this one run.
import type { Page } from "playwright-core";
import type { Agent } from "./support/agent.mjs";
import { launch } from "./support/chromium.mjs";
import { Daemon, type Owner } from "./support/daemon.mjs";
import { tellLongStory } from "./support/stories.mjs";

const SIZES = [100, 100_000];
/** Each view, and what it holds once it has loaded. */
const VIEWS = { briefing: ".card", board: ".card", timeline: ".event", graph: ".box" };

const cleanUps: (() => unknown)[] = [];
const owner = { after: (cleanUp: () => unknown) => cleanUps.push(cleanUp) } as Owner;
const daemon = await Daemon.start(owner);
const browser = await launch();
const page = await browser.newPage();
await page.goto(`${daemon.url}/page.css`);

/** The time of day of the first frame in which an element holds a text. */
async function whenShown(page: Page, selector: string, text = ""): Promise<number> {
  const shown = await page.waitForFunction(
    ({ selector, text }) =>
      [...document.querySelectorAll(selector)].some(({ textContent }) => textContent?.includes(text)) && Date.now(),
    { selector, text },
    { polling: "raf", timeout: 120_000 },
  );
  return Number(await shown.jsonValue());
}

/** From the start of the navigation until the view has its content. The tab is running, so its start does not count. */
async function timeOpening({ target }: Agent, view: string, content: string): Promise<number> {
  await page.goto(`${daemon.url}/#/s/${target.session}/${view}`, { waitUntil: "commit" });
  const time = (await whenShown(page, content)) - (await page.evaluate(() => performance.timeOrigin));
  await page.goto(`${daemon.url}/page.css`);
  return time;
}

/** From before an agent sends a write until the open view shows it. */
async function timeWrite(agent: Agent, page: Page, statement: string): Promise<number> {
  const start = Date.now();
  const [shown] = await Promise.all([whenShown(page, ".statement", statement), agent.suppose("", statement)]);
  return shown - start;
}

/** Measures the sizes in turns, so that a change in the machine's load falls on both. */
async function compare(name: string, rounds: number, measure: (size: number, round: number) => Promise<number>) {
  const times = SIZES.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [size, list] of times.entries()) list.push(await measure(size, round));
  }
  const [small = 0, large = 0] = times.map((list) => list.sort((a, b) => a - b)[Math.floor(rounds / 2)]);
  const slowest = Math.max(...times.flat());
  console.log(
    `${name.padEnd(28)} ${small.toFixed(0)} ms at 100, ${large.toFixed(0)} ms at 100,000:`,
    `${(large / small).toFixed(2)} x (slowest of all ${slowest.toFixed(0)} ms)`,
  );
}

try {
  const agents: Agent[] = [];
  for (const size of SIZES) agents.push(await tellLongStory(daemon.api, `of-${size}`, size));
  const agent = (size: number) => agents[size] as Agent;

  for (const [view, content] of Object.entries(VIEWS)) {
    await compare(`Open the ${view}`, 9, (size) => timeOpening(agent(size), view, content));
  }
  await compare("Open just after a restart", 3, async (size) => {
    await daemon.kill();
    await daemon.revive();
    return timeOpening(agent(size), "briefing", ".card");
  });

  for (const [view, content] of Object.entries(VIEWS)) {
    const pages: Page[] = [];
    for (const { target } of agents) {
      const page = await browser.newPage();
      await page.goto(`${daemon.url}/#/s/${target.session}/${view}`);
      await whenShown(page, content);
      pages.push(page);
    }
    await compare(`Show a write in the ${view}`, 21, (size, round) =>
      timeWrite(agent(size), pages[size] as Page, `Gremlin ${round} got into the ${view}`),
    );
    for (const page of pages) await page.close();
  }
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}

// How the page's speed depends on the size of the session. It prints medians, and ratios from this one run.
import type { Page } from "playwright-core";
import type { Agent } from "./support/agent.mjs";
import { launch } from "./support/chromium.mjs";
import { Daemon, type Owner } from "./support/daemon.mjs";
import { tellLongStory } from "./support/stories.mjs";

const SIZES = [100, 100_000];

const cleanUps: (() => unknown)[] = [];
const owner = { after: (cleanUp: () => unknown) => cleanUps.push(cleanUp) } as Owner;
const daemon = await Daemon.start(owner);
const browser = await launch();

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

/** From the start of the navigation, in a fresh profile, until the view has its content. */
async function timeOpening({ target }: Agent, view: string, content: string): Promise<number> {
  const page = await browser.newPage();
  await page.goto(`${daemon.url}/#/s/${target.session}/${view}`, { waitUntil: "commit" });
  const time = (await whenShown(page, content)) - (await page.evaluate(() => performance.timeOrigin));
  await page.close();
  return time;
}

/** From before an agent sends a write until the board shows it. */
async function timeWrite(agent: Agent, page: Page, round: number): Promise<number> {
  const statement = `Gremlin ${round} did it`;
  const start = Date.now();
  const [shown] = await Promise.all([whenShown(page, ".card", statement), agent.suppose("", statement)]);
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

  for (const [view, content] of Object.entries({ briefing: ".card", timeline: ".event", graph: ".box" })) {
    await compare(`Open the ${view}`, 9, (size) => timeOpening(agent(size), view, content));
  }
  await compare("Open just after a restart", 3, async (size) => {
    await daemon.kill();
    await daemon.revive();
    return timeOpening(agent(size), "briefing", ".card");
  });

  const pages: Page[] = [];
  for (const { target } of agents) {
    const page = await browser.newPage();
    await page.goto(`${daemon.url}/#/s/${target.session}/board`);
    await whenShown(page, ".card");
    pages.push(page);
  }
  await compare("Show a write", 31, (size, round) => timeWrite(agent(size), pages[size] as Page, round));
} finally {
  await browser.close();
  for (const cleanUp of cleanUps) await cleanUp();
}

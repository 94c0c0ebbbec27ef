import assert from "node:assert/strict";
import { after } from "node:test";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { launch } from "./chromium.mjs";
import type { Owner } from "./daemon.mjs";

export const PHONE = { viewport: { width: 360, height: 740 } };

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/**
 * Opens an address in a fresh profile. The test fails if the page throws, breaks its content security policy, opens a
 * JavaScript dialog or asks anything of another origin.
 */
export async function open(test: Owner, address: string, options: BrowserContextOptions = {}): Promise<Page> {
  browser ??= launch();
  const context = await (await browser).newContext({ viewport: { width: 1360, height: 850 }, ...options });
  context.setDefaultTimeout(45_000);
  const faults: string[] = [];
  context.on("weberror", (fault) => faults.push(String(fault.error())));
  context.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  context.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  context.on("request", (request) => {
    if (new URL(request.url()).hostname !== "127.0.0.1") faults.push(`request: ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(address);
  return page;
}

/** Asserts that each text comes to be visible within a part of the page. */
export async function shows(part: Page | Locator, ...texts: (string | RegExp)[]): Promise<void> {
  for (const text of texts) await part.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Asserts that a text comes to be absent. */
export const lacks = (part: Page | Locator, text: string | RegExp) => part.getByText(text).waitFor({ state: "hidden" });

export const region = (part: Page | Locator, name: string) => part.getByRole("region", { name, exact: true });
export const button = (part: Page | Locator, name: string) => part.getByRole("button", { name, exact: true });
export const link = (part: Page | Locator, name: string | RegExp) => part.getByRole("link", { name }).first();
export const tab = (page: Page, name: string) => link(page.getByRole("navigation", { name: "Views" }), name);
export const connection = (page: Page) => page.getByRole("status", { name: "Connection" });

/** Submits the open form, and waits until the write is done. */
export async function submit(page: Page, verb: string): Promise<void> {
  await button(page.getByRole("dialog"), verb).click();
  await page.locator("dialog").waitFor({ state: "detached" });
}

import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts the Chromium that is on PATH. */
export function launch() {
  const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

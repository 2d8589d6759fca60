import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts a headless Chromium: the one on the PATH, or CHROMIUM_BIN. Playwright turns its background networking off. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM_BIN ?? execFileSync("which", ["chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

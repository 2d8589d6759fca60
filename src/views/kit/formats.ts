// How figures are written. The page uses these in the browser too, so nothing here may import from Node.
import { grouped } from "../../support/words.ts";

export function percent(part: number, whole: number): string {
  if (whole <= 0) return "";
  const share = (100 * part) / whole;
  return share > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
}

export function duration(ms: number | null): string {
  if (ms === null || ms < 0) return "";
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const pair = (large: number, small: number, units: string) =>
    `${Math.floor(large)}${units[0]}${String(Math.floor(small)).padStart(2, "0")}${units[1]}`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return pair(seconds / 60, seconds % 60, "ms");
  return seconds < 172_800
    ? pair(seconds / 3600, (seconds / 60) % 60, "hm")
    : pair(seconds / 86_400, (seconds / 3600) % 24, "dh");
}

export function bytes(count: number): string {
  return count < 1e6 ? `${grouped(Math.ceil(count / 1000))} kB` : `${(count / 1e6).toFixed(1)} MB`;
}

export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.005) return "<$0.01";
  const cents = Math.round(usd * 100);
  return `$${grouped(Math.floor(cents / 100))}.${String(cents % 100).padStart(2, "0")}`;
}

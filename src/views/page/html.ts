import { createHash } from "node:crypto";
import type { PackedLists, PageData } from "./data.ts";

const block = ([id, value]: [string, unknown]): string =>
  `<script type="application/json" id="${id}-block">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>`;

/** The data stands in blocks that are never run, and the policy lets only our own script run and nothing be fetched. */
export function pageHtml(
  { turns, requests, spans, items, ...data }: PageData & PackedLists,
  { script, style }: { script: string; style: string },
): string {
  const hash = createHash("sha256").update(script).digest("base64");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<link rel="icon" href="data:,">
<title>Codex session</title>
<style>${style}</style>
<body>
<noscript>This page needs JavaScript. It uses no network.</noscript>
${Object.entries({ data, turns, requests, spans, items }).map(block).join("\n")}
<script>${script}</script>
</html>
`;
}

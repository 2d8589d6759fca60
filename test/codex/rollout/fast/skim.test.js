import { expect, test } from "vitest";
import { lineText } from "../../../../src/codex/files/lines.ts";
import { ScannedLines } from "../../../../src/codex/rollout/fast/lines.ts";
import { hasStrayTokenKeys } from "../../../../src/codex/rollout/fast/scanned.ts";
import { Skimmer } from "../../../../src/codex/rollout/fast/skim.ts";
import { Detail } from "../../../../src/model/events.ts";
import { RECORDINGS, readText, rolloutsIn } from "../../../support/files.js";

const COMMON =
  /^[^{]*\{[^{]*"type":"(?:token_usage_record|compacted)"|"type":"(?:task_started"|token_count","info":\{)/;

// A change in Codex's spelling gives the right result through the full parse, so only this test would show the loss.
test("no version's usage, turn starts or compactions need a full parse", () => {
  const skimmer = new Skimmer({ detail: Detail.usage, content: false });
  const slow = [];
  let common = 0;
  for (const file of RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder))) {
    const { splitter } = new ScannedLines(file, {
      line(line) {
        const text = lineText(line);
        if (!COMMON.test(text) || text.includes("<context_window>")) return;
        common++;
        if (skimmer.skim(line) === "parse" || hasStrayTokenKeys(line)) slow.push(`${file}:${line.number}`);
      },
    });
    splitter.push(Buffer.from(readText(file)));
    splitter.close();
  }
  expect([slow, common > 1000]).toEqual([[], true]);
});

import { expect, test } from "vitest";
import { hasStrayTokenKeys } from "../../../../src/codex/rollout/fast/scanned.ts";
import { Skimmer } from "../../../../src/codex/rollout/fast/skim.ts";
import { ScanningSplitter } from "../../../../src/codex/rollout/fast/splitter.ts";
import { lineText } from "../../../../src/files/lines.ts";
import { RECORDINGS, readText, rolloutsIn } from "../../../support/files.js";

const COMMON = /"type":"token_count","info":\{/;

// A change in Codex's spelling gives the right result through the full parse, so only this test would show the loss.
test("no version's token_count needs a full parse", () => {
  const skimmer = new Skimmer({ needs: [], content: false });
  const slow = [];
  let common = 0;
  for (const file of RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder))) {
    const splitter = ScanningSplitter.create(file, {
      line(line) {
        const text = lineText(line);
        if (!COMMON.test(text)) return;
        common++;
        if (skimmer.skim(line) === "parse" || hasStrayTokenKeys(line)) slow.push(text);
      },
    });
    splitter.push(Buffer.from(readText(file)));
    splitter.close();
  }
  expect([slow, common > 500]).toEqual([[], true]);
});

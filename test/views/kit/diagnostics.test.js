import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { inspect } from "../../support/cli.js";
import { EXAMPLE, folderWith, linesOf } from "../../support/files.js";

const alone = folderWith({ [path.basename(EXAMPLE)]: fs.readFileSync(EXAMPLE) });
const SHORT = "The totals leave out 1 child thread whose rollout is missing.";

test.each([[[]], [["sessions"]], [["context"]], [["limits"]]])(
  "a missing child takes one line, and the totals say so: %j",
  async (command) => {
    const { stdout, stderr } = await inspect(...command, alone);
    const [, line] = /^\nwarning\[child-not-found\]: a child's rollout is missing \(e3f50491:(\d+)\)\n$/.exec(stderr);
    expect(linesOf(EXAMPLE)[line - 1]).toMatch(/spawn_agent|SubAgentActivity|task_name/);
    expect(stdout).toContain(SHORT);
  },
);

test("Markdown says so too, and CSV stays CSV", async () => {
  const says = async (format) => (await inspect(alone, "--format", format)).stdout.includes(SHORT);
  expect([await says("markdown"), await says("csv")]).toEqual([true, false]);
});

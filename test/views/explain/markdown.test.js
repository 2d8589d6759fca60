import { expect, test } from "vitest";
import { output } from "../../support/cli.js";
import { EXAMPLE, fileWith, linesOf, textOf } from "../../support/files.js";

test("Markdown holds no prompt, output, folder or file name", async () => {
  const file = fileWith(`${linesOf(EXAMPLE).join("\n")}\n{"torn": "secret`, "secret-project.jsonl");
  const markdown = await output("explain", file, "--format", "markdown", "--expect", "1", "--verbose");
  expect(markdown).toContain("torn-line");
  expect(markdown).not.toMatch(/secret|discount|\/home|\.jsonl|case-/);
});

test.each([
  [[]],
  [["--expect", "201,973"]],
  [["--expect", "1"]],
  [["--since", "2026-01-01"]],
  [["--since", "2026-01-01", "--expect", "176,385"]],
])("a file without a header is not called by its name: %j", async (args) => {
  const file = fileWith(textOf(linesOf(EXAMPLE).slice(1)), "secret.jsonl");
  const markdown = await output("explain", file, "--format", "markdown", "--verbose", ...args);
  expect(markdown).toContain("unnamed-1");
  expect(markdown).not.toMatch(/secret|case-|\.jsonl/);
});

test("over a period, a line is given with its thread", async () => {
  expect(await output("explain", EXAMPLE, "--since", "2026-12", "--format", "markdown")).toContain(
    "line 88 of e3f50491",
  );
});

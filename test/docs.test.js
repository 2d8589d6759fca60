import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { FINDING_KINDS } from "../src/model/findings.ts";
import { STEPS, WAYS } from "../src/views/explain/words.ts";
import { output, unwrapped } from "./support/cli.js";
import { example, ROOT, readText } from "./support/files.js";

describe("the docs", () => {
  const doc = (name) => readText(path.join(ROOT, name));
  const codesIn = (text) => [...text.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, code]) => code).sort();
  const section = (title) => doc("docs/explain.md").split(`\n## ${title}\n`)[1].split("\n## ")[0];

  test("have an entry for every finding, step and figure, and for nothing else", () => {
    expect(codesIn(doc("docs/findings.md"))).toEqual(Object.keys(FINDING_KINDS).sort());
    expect(codesIn(section("Steps"))).toEqual(Object.keys(STEPS).sort());
    expect(codesIn(section("Figures"))).toEqual(Object.keys(WAYS).sort());
  });

  test("show real output in the README, and list every page", async () => {
    expect(doc("README.md")).toContain(await output(example("session")));
    for (const page of fs.readdirSync(path.join(ROOT, "docs"))) expect(doc("README.md")).toContain(`docs/${page}`);
  });

  test.each(["", "explain", "context", "trace", "export", "sessions", "watch"])(
    "name every flag, and --help has examples: %s",
    async (command) => {
      const help = await output(...[command].filter(Boolean), "--help");
      expect(unwrapped(help)).toContain(`Examples: inspect ${command}`.trim());
      for (const [flag] of help.matchAll(/--[a-z-]+/g)) expect(doc("docs/commands.md")).toContain(flag);
    },
  );
});

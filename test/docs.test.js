import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { STEPS, WAYS } from "../src/analysis/explain/codes.ts";
import { FINDING_KINDS } from "../src/model/findings.ts";
import { output, unwrapped } from "./support/cli.js";
import { fileWith, ROOT, readText } from "./support/files.js";

const MANUAL = fs.readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`);
const PAGES = ["README.md", "examples/README.md", ...MANUAL.filter((name) => name.endsWith(".md"))];

const doc = (name) => readText(path.join(ROOT, name));
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, part]) => part);
const blocksIn = (name, language) => captured(doc(name), new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}$`, "gms"));
const proseOf = (name) => doc(name).replace(/^```.*?^```$/gms, "");

test("every finding, step and figure has an entry, and nothing else has", () => {
  const codesIn = (text) => captured(text, /^\| `([a-z-]+)` \|/gm).sort();
  const section = (title) => doc("docs/explain.md").split(`\n## ${title}\n`)[1].split("\n## ")[0];
  expect(codesIn(doc("docs/findings.md"))).toEqual(Object.keys(FINDING_KINDS).sort());
  expect(codesIn(section("Steps"))).toEqual(Object.keys(STEPS).sort());
  expect(codesIn(section("Figures"))).toEqual(Object.keys(WAYS).sort());
});

test("the README leads to every page", () => {
  expect(MANUAL.filter((page) => !doc("README.md").includes(`(${page}`))).toEqual([]);
});

test.each(PAGES)("every link leads to a file and a heading that exist: %s", (page) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = captured(proseOf(page), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file === "" ? page : path.join(path.dirname(page), file);
    if (!fs.existsSync(path.join(ROOT, target))) return true;
    return (
      anchor !== undefined &&
      !captured(proseOf(target), /^#+ (.*)/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  });
  expect(broken).toEqual([]);
});

test.each(PAGES.flatMap((page) => blocksIn(page, "console").map((block) => [page, ...block.split(/\n(.*)/s)])))(
  "%s shows the real output of %s",
  async (_, command, shown) => {
    const printed = await output(...command.split(" ").slice(2));
    for (const part of shown.split(/^…\n/m)) expect(printed).toContain(part);
  },
);

test("the architecture's walk-through gives the row that it shows, and its paths exist", async () => {
  const page = "docs/architecture.md";
  expect(await output(fileWith(blocksIn(page, "jsonl")[0]))).toContain(blocksIn(page, "table")[0]);
  const paths = captured(proseOf(page), /`([a-z]+\/[\w/-]+(?:\.ts|\/))`/g).map((name) => name.replace(/^src\//, ""));
  expect(paths.filter((name) => !["src", "."].some((top) => fs.existsSync(path.join(ROOT, top, name))))).toEqual([]);
});

const COMMANDS = [...doc("docs/commands.md").matchAll(/^\| `inspect ?(\w*)` \|.*\|(.*)\|$/gm)].map(
  ([, name, links]) => ({
    name,
    pages: ["commands.md", ...captured(links, /\((.*?)\)/g)],
  }),
);

test("the list of commands is complete", async () => {
  const inHelp = captured(await output("--help"), /^ {2}(\w+) \[options\]/gm);
  expect(COMMANDS.map(({ name }) => name).sort()).toEqual(["", ...inHelp].sort());
});

test.each(COMMANDS)("inspect $name has examples in --help, and every flag in its manual", async ({ name, pages }) => {
  const help = await output(...[name].filter(Boolean), "--help");
  expect(unwrapped(help)).toContain(`Examples: inspect ${name}`.trim());
  const manual = pages.map((page) => doc(`docs/${page}`)).join();
  expect(captured(help, /^ {2}(?:-\w, )?(--[a-z-]+)/gm).filter((flag) => !manual.includes(flag))).toEqual([]);
});

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { output, unwrapped } from "./support/cli.js";
import { fileWith, ROOT, readText } from "./support/files.js";
import { reference } from "./support/reference.js";

const MANUAL = fs.readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`);
const PAGES = ["README.md", "examples/README.md", ...MANUAL.filter((name) => name.endsWith(".md"))];

const doc = (name) => readText(path.join(ROOT, name));
const captured = (text, pattern) => [...text.matchAll(pattern)].map(([, part]) => part);
const blocksIn = (name, language) => captured(doc(name), new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}$`, "gms"));
const proseOf = (name) => doc(name).replace(/^```.*?^```$/gms, "");

test("the reference is that of the program", () => expect(reference()).toMatchFileSnapshot("../docs/reference.md"));

test("every page is linked to", () => {
  expect(
    MANUAL.filter(
      (page) =>
        !PAGES.some((one) => doc(one).includes(`(${page.replace("docs/", "")}`) || doc(one).includes(`(${page}`)),
    ),
  ).toEqual([]);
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

test("the contributors' walk-through gives the row that it shows, and its paths exist", async () => {
  const page = "docs/contributing.md";
  expect(await output(fileWith(blocksIn(page, "jsonl")[0]))).toContain(blocksIn(page, "table")[0]);
  const paths = captured(proseOf(page), /`([a-z]+\/[\w/-]+(?:\.ts|\/))`/g).map((name) => name.replace(/^src\//, ""));
  expect(paths.filter((name) => !["src", "."].some((top) => fs.existsSync(path.join(ROOT, top, name))))).toEqual([]);
});

test("every command has examples in --help, and a question in the README", async () => {
  for (const name of ["", ...captured(await output("--help"), /^ {2}(\w+) \[options\]/gm)]) {
    expect(unwrapped(await output(...[name].filter(Boolean), "--help"))).toContain(`Examples: inspect ${name}`.trim());
    expect(doc("README.md")).toContain(`[\`inspect ${name}`.trim());
  }
});

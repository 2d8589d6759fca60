import { describe, expect, test } from "vitest";
import { Billed, words } from "../../analysis/context/support.js";
import { json, output, unwrapped } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, recording } from "../../support/files.js";

const DAY = 86_400;

/** Reads a file of 3,000 tokens on its first day, and asks once more on the next, when the cache has gone. */
function session(cwd, day) {
  const rollout = new Billed({ cwd }, day * DAY).turn(`Work in ${cwd}.`);
  rollout
    .run(10_000, 0, { cmd: "cat /srv/secret-plan.md", output: words(3000) })
    .answer()
    .bill(13_020, 10, 9984)
    .end();
  return rollout.wait(DAY).ask(13_040, 0);
}

const home = () =>
  folderWith(Object.fromEntries([session("/srv/shop", 0), session("/srv/blog", 1)].map((one) => [one.name, one])));
const SECOND_DAY = ["--since", "2026-03-03", "--until", "2026-03-03", "--timezone", "UTC"];

describe("over a period", () => {
  test("items are charged for its requests alone, whenever they entered the context", async () => {
    const { threads, overview } = await json("context", home(), ...SECOND_DAY, "--content");
    expect(threads.map(({ items }) => add(items.map((item) => item.carriedTokens)))).toEqual([13_040, 23_020]);
    const share = { items: 2, tokens: 6000, carriedTokens: 6000 };
    expect(overview).toMatchObject({
      sessions: 2,
      usage: { input: 36_060 },
      tools: [{ tool: "exec_command", ...share }],
      commands: [{ command: "cat", ...share }],
      files: [{ file: "/srv/secret-plan.md", ...share }],
      missCauses: [{ cause: "pause", requests: 1, missedTokens: 13_020 }],
    });
  });

  test("the input is that of `sessions`, and the table names the period", async () => {
    const text = unwrapped(await output("context", home(), ...SECOND_DAY, "--verbose"));
    expect(text).toContain(
      "From 2026-03-03 00:00 to 2026-03-04 00:00, 3 requests in 2 sessions read 36,060 input tokens,",
    );
    expect(text).toContain("/srv/secret-plan.md 2 6,000 6,000 17%");
    expect((await json("sessions", home(), ...SECOND_DAY)).usage.input).toBe(36_060);
  });

  test("--project selects sessions", async () => {
    expect((await json("context", home(), "--project", "blog")).overview).toMatchObject({
      sessions: 1,
      usage: { input: 36_060 },
    });
  });

  test("a selection with nothing in it says so, and its JSON is whole", async () => {
    expect(await output("context", home(), "--since", "2027-01-01", "--timezone", "UTC")).toBe(
      "Since 2027-01-01 00:00, no usage was recorded.\n",
    );
    expect(await output("context", home(), "--project", "none")).toBe("No session was selected.\n");
    expect(await json("context", home(), "--since", "2027-01-01")).toMatchObject({
      threads: [],
      overview: { sessions: 0 },
    });
  });
});

test("JSON that is written a thread at a time is laid out like any other", async () => {
  const text = await output("context", home(), "--json");
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`);
});

test("a session with a subagent is one report, with the same count of requests as the other commands", async () => {
  const [text, { threads }] = await Promise.all([output("context", EXAMPLE), json(EXAMPLE)]);
  const requests = threads.flatMap(({ turns }) => turns.flatMap((turn) => turn.requests));
  expect(text).toContain(`${requests.length} requests in 2 threads`);
  expect(text.match(/^Category/gm)).toHaveLength(1);
});

test("an output of a tool that failed is marked", async () => {
  const rollout = new Billed()
    .turn()
    .run(5000, 0, { cmd: "make all", output: "Exit code: 2\nWall time: 1 seconds\nOutput:\nno" });
  expect(await output("context", fileWith(rollout.answer().bill(5050)))).toContain("output (failed): make all");
});

test.each(["json", "csv", "markdown"])(
  "without --content, %s holds no prompt, command or file that was read",
  async (format) => {
    expect(await output("context", home(), "--format", format)).not.toMatch(/secret|\bcat\b|Work in/);
  },
);

test("Markdown does not name a file without a header by its name", async () => {
  const file = fileWith(session("/srv/shop", 0).lines.slice(1).join("\n"), "acme-merger.jsonl");
  const text = await output("context", file, "--format", "markdown");
  expect([text.includes("acme"), text.includes("**Total**")]).toEqual([false, true]);
});

test("Markdown names an MCP server and its tools only with --content", async () => {
  const markdown = (...flags) =>
    output("context", recording("0.177.3-mcp-and-search"), "--format", "markdown", ...flags);
  const posted = await markdown();
  expect(posted).not.toMatch(/shop|price/);
  for (const name of ["MCP server 1", "other tool 1", "exec\\_command"]) expect(posted).toContain(name);
  expect(await markdown("--content")).toContain("MCP server shop");
});

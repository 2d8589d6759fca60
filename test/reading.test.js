import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BIN, exec, inspect, json, launch, output } from "./support/cli.js";
import {
  add,
  EXAMPLE,
  example,
  fileWith,
  folderWith,
  linesOf,
  RECORDINGS,
  readText,
  recording,
  rolloutsIn,
  textOf,
} from "./support/files.js";
import { idAt, Rollout, spawnedBy } from "./support/rollout.js";

const lines = linesOf(EXAMPLE);
const text = textOf(lines);
const totalsOf = ({ threads }) => threads[0].turns.map((turn) => turn.usage.total);
const damageIn = ({ findings }) =>
  findings
    .filter(({ code }) => !/child|unfinished|unrecorded/.test(code))
    .map(({ code, source }) => [code, source.line]);

// From the mock server's bill for the example.
const TURN_TOTALS = [26_092, 30_129, 21_965, 79_009, 33_041, 11_737];

const sorted = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value);

/** A zstd frame of raw blocks, which needs no compressor. */
function zstd(bytes) {
  const blocks = [Buffer.from("28b52ffd0058", "hex")];
  for (let at = 0; at < bytes.length; at += 20_000) {
    const block = bytes.subarray(at, at + 20_000);
    const head = Buffer.alloc(3);
    head.writeUIntLE(block.length * 8 + Number(at + block.length === bytes.length), 0, 3);
    blocks.push(head, block);
  }
  return Buffer.concat(blocks);
}

describe("a file as people save it", () => {
  test.each(
    Object.entries({
      clean: text,
      CRLF: text.replaceAll("\n", "\r\n"),
      "a byte order mark": `\ufeff${text}`,
      "blank lines": `\n${text.replaceAll("\n", "\n \n")}`,
      "sorted keys": textOf(lines.map((line) => JSON.stringify(JSON.parse(line), sorted))),
      "spaced JSON": textOf(lines.map((line) => JSON.stringify(JSON.parse(line), null, 1).replace(/\n */g, " "))),
      "no final newline": text.trimEnd(),
      "UTF-16": Buffer.from(`\ufeff${text}`, "utf16le"),
      gzip: gzipSync(text),
      zstd: zstd(Buffer.from(text)),
      "unknown records": textOf(
        lines.flatMap((line) => [
          line,
          '{"timestamp":"2026-12-25T21:14:23.000Z","type":"constructor","payload":{"a":{"timestamp":"x"}}}',
        ]),
      ),
      "broken UTF-8 and U+2028": Buffer.from(text.replace("Fix it.", "Fix\u2028@@").replace("@@", "\u0000")).map(
        (byte) => byte || 0xff,
      ),
    }),
  )("%s", async (_, content) => {
    const report = await json(fileWith(content, "my session (1).txt"));
    expect([totalsOf(report), damageIn(report)]).toEqual([TURN_TOTALS, []]);
  });

  test("a line of 60 MB", async () => {
    const long = text.replace(
      '"replacement_history":[',
      `$&{"type":"message","role":"user","content":[{"type":"input_image","image_url":"${"A".repeat(60e6)}"}]},`,
    );
    const report = await json(fileWith(long));
    expect([totalsOf(report), report.threads[0].turns[3].compactions]).toMatchObject([
      TURN_TOTALS,
      [{ installed: true, request: 2 }],
    ]);
  });
});

describe("damage", () => {
  const [output, record] = [
    lines.findIndex((line) => line.includes("custom_tool_call_output")),
    lines.findIndex((line) => line.includes("token_usage_record")),
  ];
  const edited = (index, count, line) => textOf(lines.toSpliced(index, count, line));

  test.each([
    ["two records on a line", edited(record - 1, 2, lines[record - 1] + lines[record]), "joined-records", record],
    [
      "a torn record with a whole one behind it",
      edited(record - 1, 2, lines[record - 1].slice(0, 200) + lines[record]),
      "torn-line",
      record,
    ],
    ["a torn line", edited(output, 1, lines[output].slice(0, 150)), "torn-line", output + 1],
    ["NUL bytes before a record", edited(record, 1, "\0".repeat(4096) + lines[record]), "nul-bytes", record + 1],
    [
      "NUL bytes inside a record",
      edited(output, 1, `${lines[output].slice(0, 200)}\0\0\0${lines[output].slice(250)}`),
      "nul-bytes",
      output + 1,
    ],
  ])("%s: every whole record is kept, and the line is named", async (_, content, code, line) => {
    const file = fileWith(content);
    const report = await json(file);
    expect([totalsOf(report), damageIn(report)]).toEqual([TURN_TOTALS, [[code, line]]]);
    expect(damageIn(await json("sessions", path.dirname(file)))).toEqual([[code, line]]);
    expect((await inspect("explain", file, "--check")).status).toBe(3);
  });

  test.each([
    ["gzip", gzipSync(text)],
    ["zstd", zstd(Buffer.from(text))],
  ])("a cut %s archive", async (_, archive) => {
    const report = await json(fileWith(archive.subarray(0, archive.length * 0.8)));
    expect(totalsOf(report).slice(0, 2)).toEqual(TURN_TOTALS.slice(0, 2));
    expect(damageIn(report).map(([code]) => code)).toContain("cut-archive");
  });

  test("a count that is no number is not counted", async () => {
    const report = await json(
      fileWith(String(new Rollout().chat([100, 10], [100, 10])).replaceAll(":100,", ':"100",')),
    );
    expect([report.usage.total, damageIn(report)[0]]).toEqual([0, ["invalid-usage", 7]]);
  });

  test.each([
    ["an empty file", ""],
    ["a header alone", textOf(lines.slice(0, 1))],
    ["the oldest format", readText(rolloutsIn(recording("0.29.0-basic"))[0])],
  ])("%s has no usage recorded", async (_, content) => {
    expect((await inspect(fileWith(content))).stdout).toContain("No usage recorded");
  });
});

describe("one message and exit 1", () => {
  test.each([
    [() => "missing/rollout.jsonl", "no such file"],
    [() => fileWith("name,tokens\na,1\n"), "holds no Codex record"],
    [() => fileWith(Buffer.from([0x89, 0x50, 0, 0, 10, 1])), "holds no Codex record"],
    [() => fileWith('{"type":"thread.started","thread_id":"x"}\n{"type":"turn.started"}\n'), "codex exec --json"],
    [() => fileWith(lines.map((line) => JSON.stringify(JSON.parse(line), null, 2)).join("\n")), "`jq -c .`"],
    [() => fileWith(JSON.stringify(JSON.parse(`[${lines}]`), null, 2)), "`jq -c '.[]'`"],
    [() => fileWith(gzipSync(text).subarray(0, 20)), "cut short"],
    [() => folderWith({ "notes.jsonl": '{"a":1}\n' }), "no rollout found"],
    [() => "deadbeef", "no thread"],
  ])("case %#: %s", async (session, message) => {
    const { status, stdout, stderr } = await inspect(session());
    expect([status, stdout, stderr.trimEnd().split("\n").length]).toEqual([1, "", 1]);
    expect(stderr).toContain(message);
  });

  test("a line past the limit is refused without being read to its end", async () => {
    const megabyte = Buffer.alloc(2 ** 20, "a");
    function* endless() {
      for (;;) yield megabyte;
    }
    expect(await inspect("-", { stdin: endless() })).toMatchObject({
      status: 1,
      stderr: "error: cannot read stdin: line 1 is longer than the limit of 256 MiB\n",
    });
  });

  test.each([
    [["--turn", "0"]],
    [["--nope"]],
    [["--json", "--format", "csv"]],
    [["explain", "--expect", "lots"]],
    [["sessions", "--since", "2026-02-30"]],
    [["sessions", "--timezone", "Mars"]],
    [["export", "--shift-to", "soon"]],
  ])("wrong usage is exit 2: %j", async (args) => {
    expect((await inspect(...args)).status).toBe(2);
  });
});

describe("finding a session", () => {
  const old = new Rollout({ id: idAt(0, "aa11") }).chat([100, 10], [100, 10]);
  const root = new Rollout({ id: idAt(50, "aa22") }, 50).chat([200, 20], [200, 20]);
  const child = new Rollout({ id: idAt(52, "cc33"), ...spawnedBy(root.id) }, 52).chat([30, 3], [30, 3]);
  const guardian = new Rollout({ id: idAt(53, "dd44"), source: { subagent: { other: "guardian" } } }, 53).chat(
    [7, 1],
    [7, 1],
  );
  const paths = [
    `sessions/2026/03/02/${old.name}`,
    `sessions/2026/03/02/${root.name}`,
    `archived_sessions/${child.name}`,
    `sessions/2026/03/02/${guardian.name}`,
  ];
  const home = folderWith(
    Object.fromEntries([old, root, child, guardian].map((rollout, index) => [paths[index], rollout])),
  );
  for (const [index, file] of paths.entries()) fs.utimesSync(path.join(home, file), 1000 + index, 1000 + index);
  const env = { CODEX_HOME: home };

  test.each([[[]], [["aa22"]], [[root.id.toUpperCase()]], [[path.join(home, paths[1])]]])(
    "%j is the root written to last, with its child",
    async (args) => {
      const report = await json(...args, { env });
      expect([report.threads.map(({ id }) => id), report.usage.total]).toEqual([[root.id, child.id], 253]);
      expect(report.findings.map(({ code }) => code)).toEqual(["possibly-related"]);
    },
  );

  test("the report says which session it chose", async () => {
    expect((await inspect({ env })).stderr).toContain("Session 0000aa22, the one written to last");
  });

  test("an ambiguous id names its matches", async () => {
    const { status, stderr } = await inspect("00aa", { env });
    expect([status, stderr.includes(old.id), stderr.includes(root.id)]).toEqual([1, true, true]);
  });

  test("outside a home, only the file's own folder is searched", async () => {
    const folder = folderWith({ [root.name]: root, [`deeper/${child.name}`]: child });
    expect((await json(path.join(folder, root.name))).usage.total).toBe(220);
    expect((await json(folder)).usage.total).toBe(253);
  });

  test("a reviewer that names no parent is matched by its turn's id", async () => {
    const { threads } = await json(rolloutsIn(recording("0.125.0-review"))[0]);
    expect(threads.map(({ relation, parentId, turns }) => [relation, parentId, turns[0].parentTurnIndex])).toEqual([
      ["root", null, null],
      ["review", threads[0].id, 2],
    ]);
  });
});

describe("properties", () => {
  const anyRollout = fc
    .constantFrom(...RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder)))
    .map((file) => Buffer.from(readText(file)));

  test("any chunk size gives the same result", async () => {
    await fc.assert(
      fc.asyncProperty(
        anyRollout,
        fc.integer({ min: 1, max: 900 }),
        fc.boolean(),
        fc.nat(40),
        async (clean, size, packed, glued) => {
          const damaged = Buffer.from(
            clean
              .toString()
              .split("\n")
              .map((line, index) => (index === glued ? line : `${line}\n`))
              .join(""),
          );
          const bytes = packed ? gzipSync(damaged) : damaged;
          const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
            bytes.subarray(index * size, (index + 1) * size),
          );
          expect(await json("-", { stdin: chunks })).toEqual(await json("-", { stdin: [damaged] }));
        },
      ),
    );
  });

  test("any truncation gives a result whose parts add up, or a clear error", async () => {
    await fc.assert(
      fc.asyncProperty(
        anyRollout,
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.nat(9),
        async (bytes, share, tenths) => {
          const stdin = [bytes.subarray(0, Math.floor((bytes.length * (tenths + share)) / 10))];
          const { status, stdout, stderr } = await inspect("-", "--json", { stdin });
          if (status !== 0) {
            expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: stdin is not a Codex rollout.*\n$/)]);
            return;
          }
          for (const { turns, usage } of JSON.parse(stdout).threads) {
            expect(add(turns.map((turn) => turn.usage.total))).toBe(usage.total);
            expect(add(turns.flatMap((turn) => turn.requests).map((request) => request.usage?.total ?? 0))).toBe(
              usage.total,
            );
          }
          for (const command of [[], ["explain"], ["context"], ["trace"]]) await output(...command, "-", { stdin });
        },
      ),
      { numRuns: 150 },
    );
  });

  test("whatever lines are lost, moved or doubled, the accounts stay whole and no command fails", async () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(anyRollout, edits, async (bytes, moves) => {
        const shuffled = bytes.toString().trimEnd().split("\n");
        for (const [from, to, keep] of moves) {
          const [line] = keep
            ? [shuffled[from % shuffled.length]]
            : shuffled.splice(from % shuffled.length, Number(shuffled.length > 3));
          if (line && to % 2) shuffled.splice(to % shuffled.length, 0, line);
        }
        const stdin = [Buffer.from(textOf(shuffled))];
        for (const { figures } of (await json("explain", "-", { stdin })).threads) {
          for (const figure of figures)
            expect(figure.unexplained, figure.name).toBe(add(figure.breaks.map(({ tokens }) => tokens)));
        }
        for (const { items, usage } of (await json("context", "-", { stdin })).threads)
          expect(add(items.map((item) => item.carriedTokens))).toBe(usage.input);
        for (const command of [[], ["trace"], ["export", "--out", "-"]]) await output(...command, "-", { stdin });
      }),
      { numRuns: 200 },
    );
  });
});

describe("the process", () => {
  test("reads standard input, and ends quietly on a closed pipe", async () => {
    const running = launch(process.execPath, [BIN, "-", "--json"]);
    running.child.stdout.destroy();
    running.child.stdin.end(String(new Rollout().chat([100, 10], [100, 10])));
    expect([await running.exited, running.stderr]).toEqual([0, ""]);
  });

  test("shows no stack trace", async () => {
    expect(await exec([example("missing.jsonl")])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: cannot read .*no such file or folder\n$/),
    });
  });
});

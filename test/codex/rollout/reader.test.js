import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { inspect, json } from "../../support/cli.js";
import { fileWith, folderWith, textOf } from "../../support/files.js";
import { damageIn, EXAMPLE_LINES as lines, TURN_TOTALS, totalsOf, zstd } from "../support.js";

const text = textOf(lines);

const sorted = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value);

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
});

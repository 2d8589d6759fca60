import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { JsonSplitter } from "../../src/bills/json.ts";
import { readBill } from "../../src/bills/read.ts";
import { START } from "../support/rollout.js";
import {
  billFiles,
  codexLog,
  litellmList,
  litellmPage,
  litellmRow,
  OPENROUTER_HEADER,
  openAiBuckets,
  openAiPage,
  openRouterCsv,
  PRIVATE,
} from "./writers.js";

const REQUESTS = [
  { at: START + 1250, input: 12_000, output: 10, cached: 8000, usd: 0.25 },
  { at: START + 61_250, input: 1_234_567, output: 20, usd: 1.5 },
  { at: START + 62_250, input: 300, output: 30, usd: 0.0001 },
];
const [FIRST, SECOND, THIRD] = REQUESTS;
const TOTALS = [12_010, 1_234_587, 330];

async function read(...contents) {
  const bill = await readBill(billFiles(...contents));
  const rows = Array.from({ length: bill.rows.length }, (_, index) => bill.rows.get(index));
  return { ...bill, rows, totals: rows.map(({ usage }) => usage.total), codes: bill.findings.map(({ code }) => code) };
}

describe("LiteLLM", () => {
  test.each(
    Object.entries({
      "a list": [litellmList(REQUESTS)],
      "an indented list with a byte order mark": [`\ufeff${JSON.stringify(REQUESTS.map(litellmRow), null, 2)}`],
      "a row on each line": [REQUESTS.map((one) => JSON.stringify(litellmRow(one))).join("\r\n")],
      "pages in any order": [litellmPage([THIRD], 2, 2), litellmPage([SECOND, FIRST], 1, 2)],
      "pages in one file": [litellmPage([FIRST], 1, 2) + litellmPage([SECOND, THIRD], 2, 2)],
      "pages in a list": [`[${litellmPage([FIRST], 1, 2)},${litellmPage([SECOND, THIRD], 2, 2)}]`],
      "pages whose total grew meanwhile": [
        litellmPage([FIRST, SECOND], 1, 2, 3),
        litellmPage([SECOND, THIRD], 2, 2, 4),
      ],
      "exports that overlap, and an empty one": ["[]", litellmList([FIRST, SECOND]), litellmList([SECOND, THIRD])],
      gzip: [gzipSync(litellmList(REQUESTS))],
      "UTF-16": [Buffer.from(`\ufeff${litellmList(REQUESTS)}`, "utf16le")],
    }),
  )("%s", async (_, files) => {
    expect(await read(...files)).toMatchObject({ kind: "litellm", totals: TOTALS, codes: [] });
  });

  test("a missing page is named", async () => {
    const { findings } = await read(litellmPage([FIRST], 1, 3), litellmPage([THIRD], 3, 3));
    expect(findings).toMatchObject([{ code: "bill-incomplete", message: "page 2 of the bill's 3 is missing" }]);
  });

  test("an export that is as long as the endpoint allows is warned of", async () => {
    expect((await read(litellmPage(REQUESTS, 1, 1, 10_000))).codes).toEqual(["bill-at-limit"]);
  });

  test("a failure is left out, and keeps its place in the count of rows", async () => {
    const bill = await read(litellmList([{ at: START, input: 0, output: 0 }, FIRST]));
    expect([bill.emptyRows, bill.rows.map(({ source }) => source.row)]).toEqual([1, [2]]);
  });

  test("a time without a zone is in UTC, and metadata may be text", async () => {
    const row = litellmRow(FIRST);
    const changed = { ...row, startTime: "2026-03-02 10:00:01.250000", metadata: JSON.stringify(row.metadata) };
    expect((await read(JSON.stringify([changed]))).rows).toMatchObject([
      { at: FIRST.at, usage: { cachedInput: 8000 } },
    ]);
  });
});

describe("a file that is cut short keeps its whole rows, and is incomplete", () => {
  test.each(Object.entries({ litellmList, codexLog, openRouterCsv }))("%s", async (_, write) => {
    const text = write(REQUESTS);
    const lastRow = text.length - write([FIRST, SECOND]).length;
    for (let lost = 12; lost < lastRow - 2; lost += 17)
      expect(await read(text.slice(0, -lost)), text.slice(-lost)).toMatchObject({
        totals: TOTALS.slice(0, 2),
        codes: ["bill-incomplete"],
      });
  });

  test("an archive", async () => {
    expect((await read(gzipSync(codexLog(REQUESTS)).subarray(0, -4))).codes).toEqual(["bill-incomplete"]);
  });

  test("a log that goes on after a line that is cut anywhere", async () => {
    const [first, second, third] = REQUESTS.map((one) => codexLog([one]));
    for (let kept = 1; kept < second.length - 1; kept += 7)
      expect(await read(`${first}${second.slice(0, kept)}\n${third}`)).toMatchObject({
        totals: [12_010, 330],
        codes: ["bill-incomplete"],
      });
  });
});

test("JSON gives the same values at any size of chunk", () => {
  const bytes = Buffer.from(`${litellmPage([FIRST, SECOND], 1, 1)}\n${litellmList([THIRD])}`);
  const page = { ...JSON.parse(litellmPage([], 1, 1)) };
  for (const size of [1, 2, 3, 7, 64, bytes.length]) {
    const values = [];
    const splitter = new JsonSplitter("", {
      value: (value) => values.push(value),
      broken: () => values.push("broken"),
    });
    for (let at = 0; at < bytes.length; at += size) splitter.push(Buffer.from(bytes.subarray(at, at + size)));
    splitter.end();
    expect(values).toEqual([litellmRow(FIRST), litellmRow(SECOND), page, litellmRow(THIRD), []]);
  }
});

describe("a CSV that a spreadsheet has saved", () => {
  const clean = openRouterCsv(REQUESTS);
  const german = clean.replaceAll(",", ";").replace(/;(\d+)\.(\d+);/g, ";$1,$2;");

  test.each(
    Object.entries({
      "semicolons, decimal commas, CRLF and a byte order mark": `\ufeff${german.replaceAll("\n", "\r\n")}`,
      "points between thousands": german.replace(";12000;", ";12.000;").replace(";1234567;", ";1.234.567;"),
      "an exponent with all its digits": clean.replace(",300,", ",3.00E+02,"),
      "three decimals": german.replace(";300;", ";300,000;"),
      "commas between thousands, and dollar signs": clean.replace(",12000,", ',"12,000",').replace(",0.25,", ",$0.25,"),
      "tabs and no last line break": clean.replaceAll(",", "\t").trimEnd(),
      "a title, empty lines and a sum": `Usage in March\n\n${clean},,,,,,,\nTotal,,1.75,1246867,60,,,\n`,
      "titles in words": clean.replace("tokens_prompt", " Tokens Prompt"),
      "two exports in one file": openRouterCsv([FIRST, SECOND]) + openRouterCsv([SECOND, THIRD]),
    }),
  )("%s", async (_, text) => {
    const { totals, rows, codes } = await read(text);
    expect([totals, rows.map(({ usd }) => usd), codes]).toEqual([TOTALS, [0.25, 1.5, 0.0001], []]);
  });

  test("a time in the country's form is taken from the id", async () => {
    const { rows } = await read(clean.replace("2026-03-02 10:00:01.250", "02/03/2026 10:00"));
    expect(rows[0]).toMatchObject({ at: START + 1500, roundingMs: 500 });
  });

  test.each([
    [
      `${OPENROUTER_HEADER.replaceAll(",", ";")}gen-1772445601-a;;0;12.000;1;;m;k\n`,
      "line 2: tokens_prompt (12.000) can be 12 or 12000",
    ],
    [clean.replace(",1234567,", ",1.23E+06,"), "line 3: tokens_prompt (1.23E+06) has lost digits"],
    [clean.replace(",300,", ",,"), "line 4: tokens_prompt is missing"],
    [clean.replace(",300,", ",n/a,"), "line 4: tokens_prompt is no whole number"],
    [clean.replace(",300,", ",-300,"), "line 4: tokens_prompt (-300) is no whole number"],
    [clean.replace(",300,", ",12.500,"), "line 4: tokens_prompt (12.500) is no whole number"],
    [clean.replace(",300,", `,${PRIVATE},`), "line 4: tokens_prompt is no whole number"],
    [clean.replace(",300,", ",3,000,"), "line 4: it has 9 cells for 8 columns"],
  ])("what cannot be read for certain is refused (%#)", async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe("OpenAI", () => {
  const [first, second] = openAiBuckets(REQUESTS, START, START + 120_000);
  const MINUTES = [12_010, 1_234_917];
  const ofKey = (key, requests) =>
    openAiPage(
      openAiBuckets(
        requests.map((one) => ({ ...one, key })),
        START,
        START + 120_000,
      ),
    );
  const csv = `start_time,end_time,start_time_iso,end_time_iso,model,num_model_requests,input_tokens,output_tokens
1.77245E+09,1.77245E+09,2026-03-02T10:00:00+00:00,2026-03-02T10:01:00+00:00,gpt-5.4,1.0,12000.0,10.0\n`;

  test.each(
    Object.entries({
      "pages in any order": [openAiPage([second]), openAiPage([first], true)],
      "exports for two keys": [ofKey("a", [FIRST, SECOND]), ofKey("b", [THIRD])],
      "an earlier export and a later one": [ofKey("a", [FIRST, SECOND]), ofKey("a", REQUESTS)],
      "the same usage as a page and as a CSV that is grouped otherwise": [csv, openAiPage([first, second])],
      "the same usage by the hour and by the minute": [
        openAiPage(openAiBuckets(REQUESTS, START, START + 1, 3_600_000)),
        ofKey(PRIVATE, REQUESTS),
      ],
    }),
  )("%s", async (_, files) => {
    for (const order of [files, files.toReversed()])
      expect(await read(...order)).toMatchObject({ kind: "openai-usage", totals: MINUTES, codes: [] });
  });

  test("rows that differ only in a column that was deleted are added up, and a row that stands twice is not", async () => {
    const rows = [100, 200, 200].map((input) => `1772445600,1772445660,1,${input},5\n`).join("");
    const bill = await read(`start_time,end_time,num_model_requests,input_tokens,output_tokens\n${rows}`);
    expect([bill.totals, bill.repeatedRows]).toEqual([[310], 1]);
  });

  test("a page that has more needs the next", async () => {
    expect((await read(openAiPage([first], true))).codes).toEqual(["bill-incomplete"]);
  });
});

test.each([
  ["date,vendor,amount\n2026-03-02,Shop,1\n", "is not a bill."],
  ["", "is not a bill."],
  ["[]", "is not a bill, or is one without a row"],
  ['{"type":"session_meta","payload":{}}', "is not a bill."],
  ["PK\x03\x04", "is not a bill but a workbook"],
  ['[{"startTime":"2026-03-02","spend":1,"users":{}}]', "only daily sums"],
  ['{"data":[{"date":"2026-03-02","requests":2,"prompt_tokens":9}]}', "only daily sums"],
  ["Date,Model,Prompt Tokens\n2026-03-02,m,9\n", "only daily sums"],
  [openAiPage([{ start_time: 1, end_time: 2, results: [{ amount: { value: 1 } }] }]), "only daily sums"],
  [JSON.stringify([litellmRow(FIRST), { request_id: "a" }]), "row 2: it lacks fields"],
])("a file that cannot serve is refused with the cause (%#)", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("two kinds of bill are not added up", async () => {
  await expect(read(litellmList(REQUESTS), codexLog(REQUESTS))).rejects.toThrow("one kind at a time");
});

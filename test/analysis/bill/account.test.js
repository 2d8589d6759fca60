import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  billFlags,
  codexLog,
  litellmList,
  litellmRow,
  openAiBuckets,
  openAiPage,
  openRouterCsv,
} from "../../bills/writers.js";
import { json } from "../../support/cli.js";
import { folderWith, RECORDINGS } from "../../support/files.js";
import { START } from "../../support/rollout.js";
import { billsAddUp } from "./property.js";
import { filesOf, shifted, stranger, threadWith, unnamed } from "./scene.js";

const billOf = async (threads, content, ...args) =>
  (await json("explain", folderWith(filesOf(...[threads].flat())), ...billFlags(content), ...args)).bill;

const answers = ({ rows }) => rows.map(({ code, turn }) => (turn ? `${code} ${turn}` : code));
const steps = (bill) => bill.steps.map(({ cause, requests, usage }) => [cause, requests, usage.total]);

const THREE = threadWith([
  [1000, 10],
  [1100, 20],
  [1200, 30],
]);
const INTERRUPTED = threadWith([
  [9000, 10],
  [9100, 50, 0, "interrupted"],
  [9200, 30],
]);

test("the steps add up, no request is matched twice, and the files' order changes nothing", () =>
  fc.assert(billsAddUp, { seed: 1, numRuns: 25 }));

describe("a bill of requests", () => {
  test.each([0, 40_000, -40_000, 5.5 * 3_600_000])(
    "a stranger with our counts is told by time, with a clock %i ms off",
    async (ms) => {
      const twin = { ...THREE.requests[2], at: THREE.requests[2].at - 4000 };
      const bill = await billOf(THREE, openRouterCsv(shifted([...THREE.requests, twin], ms)));
      expect(answers(bill)).toEqual(["matched 1", "matched 2", "no-rollout", "matched 3"]);
      expect(Math.abs(bill.clockOffsetMs - ms)).toBeLessThan(1000);
    },
  );

  test("a stranger with our counts does not stand in for a request that the bill lacks", async () => {
    const [first, second, third] = THREE.requests;
    const bill = await billOf(THREE, openRouterCsv([first, { ...second, at: second.at + 4000 }, third]));
    expect(steps(bill)).toEqual([
      ["elsewhere", 1, 1120],
      ["unbilled", 1, -1120],
    ]);
  });

  test("one pair of equal counts does not prove a clock that is hours off", async () => {
    expect(answers(await billOf(THREE, openRouterCsv(shifted(THREE.requests.slice(0, 1), 7_200_000))))).toEqual([
      "no-rollout",
    ]);
  });

  test("a clock that is set in the middle of the bill is followed", async () => {
    const long = threadWith(Array.from({ length: 40 }, (_, index) => [1000 + index, 10]));
    const rows = [...long.requests.slice(0, 20), ...shifted(long.requests.slice(20), 30_000)];
    expect(steps(await billOf(long, openRouterCsv(rows)))).toEqual([]);
  });

  test("of neighbours with the same counts, the one at the row's time is matched", async () => {
    const twins = threadWith([
      [1000, 10],
      [1100, 20],
      [1100, 20],
    ]);
    expect(answers(await billOf(twins, openRouterCsv(twins.requests.toSpliced(1, 1))))).toEqual([
      "matched 1",
      "matched 3",
    ]);
  });

  test("where two rows fit one request, the row says so", async () => {
    const { rows } = await billOf(THREE, openRouterCsv([...THREE.requests, ...shifted(THREE.requests.slice(2), 50)]));
    expect(rows.filter(({ code }) => code === "matched").map(({ ambiguous }) => ambiguous)).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("other counts at the request's time differ, if they are near to its own", async () => {
    const [first, second, third] = THREE.requests;
    const bill = await billOf(THREE, openRouterCsv([first, { ...second, cached: 512 }, { ...third, input: 1210 }]));
    expect(bill.steps).toMatchObject([
      { code: "differs", requests: 2, usage: { input: 10, cachedInput: 512, total: 10 } },
    ]);
    const far = await billOf(THREE, openRouterCsv([first, second, { ...third, input: 5000 }]));
    expect(steps(far)).toEqual([
      ["elsewhere", 1, 5030],
      ["unbilled", 1, -1230],
    ]);
  });

  test("a row during an interrupted request is that request, unless it is too small or of another model", async () => {
    const [first, second, third] = unnamed(INTERRUPTED.requests);
    const middle = async (row) => answers(await billOf(INTERRUPTED, litellmList([first, row, third])))[1];
    expect(await middle(second)).toBe("unrecorded 2");
    expect(await middle({ ...second, input: 900 })).toBe("no-rollout");
    expect(await middle({ ...second, model: "claude" })).toBe("no-rollout");
  });

  test("of two rows during an interrupted request, it is the one with about its context for input", async () => {
    const [first, second, third] = INTERRUPTED.requests;
    const { rows } = await billOf(
      INTERRUPTED,
      openRouterCsv([first, { ...second, at: second.at - 100, input: 30_000 }, second, third]),
    );
    expect(rows.slice(1, 3)).toMatchObject([{ code: "no-rollout" }, { code: "unrecorded", ambiguous: false }]);
  });

  test("where a gateway names our thread, its estimate is taken for the request, and a colleague's row is not", async () => {
    const [first, second, third] = INTERRUPTED.requests;
    const middle = async (row) => answers(await billOf(INTERRUPTED, litellmList([first, row, third])))[1];
    expect(await middle({ ...second, input: 900 })).toBe("unrecorded 2");
    expect(await middle({ ...second, thread: "other" })).toBe("no-rollout");
  });

  test("a gateway's own name for a model is learnt from the rows that are sure", async () => {
    const rows = unnamed(INTERRUPTED.requests).map((request) => ({ ...request, model: "team-default" }));
    expect(answers(await billOf(INTERRUPTED, litellmList(rows)))).toEqual(["matched 1", "unrecorded 2", "matched 3"]);
  });

  test("in Codex's log, a prewarm is explained, and another thread's row is never ours", async () => {
    const [first, second, third] = THREE.requests;
    const prewarm = { ...first, at: START, input: 5, output: 0 };
    const bill = await billOf(THREE, codexLog([prewarm, first, { ...second, thread: "other" }, third]));
    expect(steps(bill)).toEqual([
      ["prewarm", 1, 5],
      ["elsewhere", 1, 1120],
      ["unbilled", 1, -1120],
    ]);
  });

  test("a part that only some matched rows give is not compared", async () => {
    const cached = threadWith([
      [1000, 10, 512],
      [1100, 20, 1024],
    ]);
    const [first, second] = cached.requests.map(litellmRow);
    const bill = await billOf(cached, JSON.stringify([first, { ...second, metadata: null }]));
    expect([bill.steps, bill.usage.cachedInput, bill.usage.total]).toEqual([[], null, 2130]);
  });

  test("requests through another provider are told apart from those that the bill lacks", async () => {
    const other = threadWith([[500, 5]], 3, { tail: "c", meta: { model_provider: "azure" } });
    const billed = threadWith(
      [
        [1000, 10],
        [1100, 20],
      ],
      0,
      { meta: { model_provider: "gateway" } },
    );
    const bill = await billOf([billed, other], openRouterCsv(billed.requests));
    expect(bill.steps).toMatchObject([{ cause: "other-provider", explained: true, usage: { total: -505 } }]);
  });

  // The ledger has no times, so each row is put in the middle of the request that stands at its place in the turn.
  test("on recordings, each request of the mock's ledger is matched or unrecorded, as the ledger says", async () => {
    let unrecorded = 0;
    for (const { name, folder, truth } of RECORDINGS.filter(({ name }) =>
      /compact|interrupt|retry|identical/.test(name),
    )) {
      const rows = (await json(folder)).threads.flatMap(({ id, turns }) =>
        turns.flatMap(({ index, requests }) => {
          const billed = truth.requests.filter((one) => one.threadId === id && one.turnIndex === index && one.usage);
          if (billed.length !== requests.length) return [];
          return billed.map(({ usage, model, recorded }, position) => {
            const { startedAt, endedAt } = requests[position];
            const at = Math.round((Date.parse(startedAt) + Date.parse(endedAt)) / 2);
            return { ...usage, cached: usage.cachedInput, model, at, code: recorded ? "matched" : "unrecorded" };
          });
        }),
      );
      const { bill } = await json("explain", folder, ...billFlags(openRouterCsv(rows)));
      const codes = bill.rows.sort((a, b) => a.source.row - b.source.row).map(({ code }) => code);
      expect(codes, name).toEqual(rows.map(({ code }) => code));
      unrecorded += codes.filter((code) => code === "unrecorded").length;
    }
    expect(unrecorded).toBeGreaterThan(10);
  });
});

describe("a bill of buckets", () => {
  /** The second request runs from 59.5 to 60.5 seconds after START. */
  const EDGE = threadWith(
    [
      [1000, 10],
      [1100, 20],
      [1200, 30],
    ],
    48.5,
  );
  const page = (requests, widthMs) => openAiPage(openAiBuckets(requests, START, START + 120_000, widthMs));

  test.each([0, 500])("a request across an edge is no gap, whichever side it is billed on (%i)", async (ms) => {
    const bill = await billOf(EDGE, page(shifted(EDGE.requests, ms)));
    expect(bill.rows.map(({ code, requests }) => [code, requests])).toEqual([
      ["matched", ms ? 1 : 2],
      ["matched", ms ? 2 : 1],
    ]);
  });

  test("a gap is explained only if the rollouts show as many requests without usage", async () => {
    expect(steps(await billOf(INTERRUPTED, page(INTERRUPTED.requests)))).toEqual([["bucket-unrecorded", 1, 9150]]);
    const padded = await billOf(INTERRUPTED, page([...INTERRUPTED.requests, stranger(30)]));
    expect([steps(padded), padded.rows[0].unrecordedRequests]).toEqual([[["bucket-higher", 2, 9934]], 1]);
  });

  test("an export that is not grouped by model is compared with all models", async () => {
    const rows = THREE.requests.map((request) => ({ ...request, model: null }));
    expect(answers(await billOf(THREE, page(rows)))).toEqual(["matched"]);
  });

  test("a period grows to whole buckets", async () => {
    const bill = await billOf(THREE, page(THREE.requests), "--since", "2026-03-02T10:00:10Z");
    expect([bill.from, bill.steps, bill.usage.total]).toEqual(["2026-03-02T10:00:00.000Z", [], 3360]);
  });
});

describe("what is compared", () => {
  const later = threadWith([[5000, 50]], 3600, { tail: "c" });

  test("without a session or a period, the time that the bill covers, by the rollouts' clock", async () => {
    const env = { CODEX_HOME: folderWith(filesOf(THREE, later)) };
    const { bill } = await json("explain", ...billFlags(litellmList(shifted(THREE.requests, 3_600_000))), { env });
    expect([bill.recorded.total, bill.steps]).toEqual([3360, []]);
  });

  test("with a folder, all of it", async () => {
    expect(steps(await billOf([THREE, later], litellmList(THREE.requests)))).toEqual([["outside-bill", 1, -5050]]);
  });

  test("with a period, both sides within it", async () => {
    const rows = litellmList([...THREE.requests, stranger(100), ...later.requests, stranger(3700)]);
    const bill = await billOf([THREE, later], rows, "--since", "2026-03-02T10:30Z");
    expect([bill.recorded.total, steps(bill)]).toEqual([5050, [["elsewhere", 1, 784]]]);
  });
});

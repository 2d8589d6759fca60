import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseChange, rulesOf } from "../../../src/analysis/savings/changes/changes.ts";
import { packSteps, unpackSteps } from "../../../src/analysis/savings/packed.ts";
import { replay, sensitivityOf } from "../../../src/analysis/savings/replay.ts";
import { UNKNOWN_SETTINGS } from "../../../src/model/request.ts";
import { AFTER_COMPACTION, compaction, FIRST, part, reading, sample, usage } from "./support.js";

const HOUR = 3_600_000;

/** The input and the cached input of each request, and "compaction" before those that are one. */
function replayed(steps, tries, { compactionStyle = "remote", refetchTokens = 0 } = {}) {
  const assumed = { summaryTokens: 2000, refetchTokens };
  return replay({ steps, compactionStyle }, rulesOf(tries.map(parseChange)), assumed)
    .slice(1)
    .map(({ usage, isCompaction }) => [...(isCompaction ? ["compaction"] : []), usage?.input, usage?.cachedInput]);
}

describe("an added compaction", () => {
  const steps = [FIRST, sample(40_100, 10_000, { added: reading(30_000) }), sample(40_200, 40_100)];
  const tries = ["model_auto_compact_token_limit=40100"];

  test("is a request of its own, after which only the tools are cached", () => {
    expect(replayed(steps, tries)).toEqual([
      ["compaction", 40_100, 10_000],
      [12_000, 6000],
      [12_100, 12_000],
    ]);
  });

  test("comes a request later if the limit is one token higher", () => {
    expect(replayed(steps, ["model_auto_compact_token_limit=40101"])[1]).toEqual(["compaction", 40_200, 40_100]);
  });

  test("misses the cache where an older Codex compacts locally", () => {
    expect(replayed(steps, tries, { compactionStyle: "local-uncached" })[0]).toEqual(["compaction", 34_100, 0]);
  });

  test("misses the cache after a long pause, and not because of one request's bad luck", () => {
    const following = (pauseMs) => replayed([FIRST, sample(40_100, 0, { added: reading(30_000), pauseMs })], tries)[0];
    expect([following(HOUR), following(1000)]).toEqual([
      ["compaction", 40_100, 0],
      ["compaction", 40_100, 10_000],
    ]);
  });

  test("is followed by what the model reads again, uncached once and carried from then on", () => {
    expect(replayed(steps, tries, { refetchTokens: 7000 }).slice(1)).toEqual([
      [19_000, 6000],
      [19_100, 19_000],
    ]);
  });
});

describe("a recorded compaction", () => {
  const thread = (limit) => [
    FIRST,
    compaction(50_100, 10_000, limit, reading(40_000)),
    AFTER_COMPACTION,
    sample(12_100, 12_000),
  ];
  const OWN_LIMIT = { inForce: 45_000, highest: 200_000 };
  // 4 × 5,000 bytes and 250 of Codex's own are 5,063 tokens.
  const CUT = ["tool_output_token_limit=5000"];

  test("falls away if the context stays below the limit", () => {
    expect(replayed(thread(OWN_LIMIT), CUT)).toEqual([
      [15_163, 10_000],
      [15_263, 15_163],
    ]);
  });

  test("that falls away does not turn the cache's usual lag into a miss, nor a miss into a lag", () => {
    const raised = ["model_auto_compact_token_limit=90000"];
    const next = (cached) => replayed([...thread(OWN_LIMIT).slice(0, 3), sample(12_100, cached)], raised)[1];
    expect([next(11_500), next(6100)]).toEqual([
      [50_200, 49_600],
      [50_200, 6100],
    ]);
  });

  test("falls away if the limit is raised", () => {
    expect(replayed(thread(OWN_LIMIT), ["model_auto_compact_token_limit=90000"])[0]).toEqual([50_100, 10_000]);
  });

  test("stays if the user asked for it", () => {
    expect(replayed(thread(null), CUT)[0]).toEqual(["compaction", 15_163, 10_000]);
  });

  test("is only put off if the context reaches the limit later", () => {
    const goesOn = Array.from({ length: 8 }, (_, n) =>
      sample(17_100 + 5000 * n, 12_100 + 5000 * n, { added: reading(4900) }),
    );
    const compactions = replayed([...thread(OWN_LIMIT), ...goesOn], CUT).filter(([first]) => first === "compaction");
    expect(compactions).toEqual([["compaction", 45_263, 40_263]]);
  });

  test("leaves as much when it is put off as it did, and not what a summary is assumed to have", () => {
    // It left 9,000 tokens beside the tools, AGENTS.md and the prompt.
    const after = { ...AFTER_COMPACTION, context: 19_000, usage: usage(19_000, 6000) };
    const steps = [FIRST, compaction(50_100, 10_000, { inForce: 50_100, highest: 50_100 }, reading(40_000)), after];
    const next = sample(21_100, 19_000, { added: reading(2000) });
    expect(replayed([...steps, next], ["project_doc_max_bytes=7910"])).toEqual([
      [49_100, 9000],
      ["compaction", 51_200, 49_100],
      [18_000, 6000],
    ]);
  });

  test("that left no usage costs nothing more for being put off, but one that a lower limit adds is paid for", () => {
    const unrecorded = { ...compaction(50_100, 0, { inForce: 50_100, highest: 50_100 }, reading(40_000)), usage: null };
    const steps = [FIRST, unrecorded, AFTER_COMPACTION, sample(14_100, 12_000, { added: reading(2000) })];
    const cut = "project_doc_max_bytes=7910";
    expect(replayed(steps, [cut])[1]).toEqual(["compaction", undefined, undefined]);
    const afterPause = { ...AFTER_COMPACTION, usage: usage(12_000, 0), pauseMs: HOUR };
    expect(replayed([FIRST, unrecorded, afterPause], [cut])).toEqual([[49_100, 9000]]);
    expect(replayed(steps, [cut, "model_auto_compact_token_limit=50000"])[1]).toEqual(["compaction", 51_200, 49_100]);
  });

  test("sets no limit below a size that the thread was later seen to reach", () => {
    const first = compaction(50_100, 10_000, { inForce: 50_100, highest: 50_100 }, reading(40_000));
    const later = [
      sample(14_100, 12_000, { added: reading(2000) }),
      sample(54_200, 14_100, { added: reading(40_000) }),
    ];
    expect(replayed([FIRST, first, AFTER_COMPACTION, ...later], ["project_doc_max_bytes=7910"]).slice(1)).toEqual([
      ["compaction", 51_200, 49_100],
      [11_000, 6000],
      [51_100, 11_000],
    ]);
  });
});

test("a miss that ended at an earlier request ends at that request in the replay too", () => {
  const steps = [
    FIRST,
    sample(20_000, 10_000, { added: [part("agents-md", 9900)] }),
    sample(30_000, 20_000),
    sample(30_100, 20_000),
  ];
  expect(replayed(steps, ["project_doc_max_bytes=0"]).at(-1)).toEqual([17_200, 7100]);
});

test("a new thread does not lose again the reasoning that the old one dropped", () => {
  const dropped = [{ part: part("other", 5000), since: 1 }];
  const steps = [
    FIRST,
    sample(15_100, 10_000),
    sample(15_700, 15_100, { pauseMs: HOUR, added: [part("prompt", 500)] }),
    sample(10_800, 10_000, { dropped }),
  ];
  const inputs = replayed(steps, ["new-thread-after=1h"]).map(([input]) => input);
  expect(inputs).toEqual([15_100, 9500, 9600]);
});

describe("for any thread", () => {
  const tokens = fc.integer({ min: 0, max: 60_000 });
  const parts = fc.array(
    fc.tuple(fc.constantFrom("command-output", "tool-output", "prompt", "skills"), tokens).map((one) => part(...one)),
    { maxLength: 3 },
  );
  const moves = fc.record({
    added: parts,
    drift: fc.integer({ min: -3000, max: 3000 }),
    cachedShare: fc.double({ min: 0, max: 1, noNaN: true }),
    pauseMs: fc.constantFrom(null, null, 0, HOUR),
    compacts: fc.constantFrom(false, false, false, true),
  });
  const threads = fc.array(moves, { maxLength: 30 }).map((all) => {
    let input = FIRST.context;
    const steps = all.flatMap(({ added, drift, cachedShare, pauseMs, compacts }) => {
      input = Math.max(500, input + drift + added.reduce((sum, one) => sum + one.tokens, 0));
      const cached = Math.floor(cachedShare * input);
      if (!compacts) return sample(input, cached, { added, pauseMs });
      const step = compaction(input, cached, { inForce: input, highest: input }, added);
      input = AFTER_COMPACTION.context;
      return [step, AFTER_COMPACTION];
    });
    return [FIRST, ...steps];
  });

  test("the steps come out of the cache as they went in", () => {
    const dropping = sample(900, 0, { at: null, cause: "goal", dropped: [{ part: part("other", 7), since: 1 }] });
    const unrecorded = { ...compaction(900, 0, null, []), usage: null };
    const apart = {
      kind: "apart",
      settings: UNKNOWN_SETTINGS,
      at: 1,
      cause: null,
      usage: usage(2 ** 33, 0),
      onlyInTotal: "migration",
    };
    fc.assert(
      fc.property(threads, (some) => {
        const steps = [...some, dropping, unrecorded, apart];
        expect(unpackSteps(structuredClone(packSteps(steps)))).toEqual(steps);
      }),
    );
  });

  test("no change gives back each request as it was recorded", () => {
    fc.assert(
      fc.property(threads, (steps) => {
        const recorded = steps.slice(1).map(({ usage }) => [usage.input, usage.cachedInput]);
        expect(replayed(steps, []).map((request) => request.slice(-2))).toEqual(recorded);
      }),
      { numRuns: 300 },
    );
  });

  test("a thread that is passed over as untouched would have come out of the replay unchanged", () => {
    const tries = fc.oneof(
      fc.integer({ min: 1, max: 200_000 }).map((size) => `model_auto_compact_token_limit=${size}`),
      tokens.map((size) => `tool_output_token_limit=${size}`),
      fc.constantFrom("new-thread-after=0s", "new-thread-after=1h", "new-thread-after=2h"),
    );
    fc.assert(
      fc.property(threads, tries, (steps, one) => {
        fc.pre(!sensitivityOf({ steps })(parseChange(one).rules));
        expect(replayed(steps, [one])).toEqual(replayed(steps, []));
      }),
      { numRuns: 300 },
    );
  });

  test("under any changes, no request has a fraction of a token, or more cached than its input", () => {
    const tries = fc.subarray([
      "tool_output_token_limit=100",
      "model_auto_compact_token_limit=30000",
      "project_doc_max_bytes=1000",
      "skills.include_instructions=false",
      "new-thread-after=1h",
    ]);
    fc.assert(
      fc.property(threads, tries, (steps, some) =>
        replayed(steps, some)
          .map((request) => request.slice(-2))
          .every(([input, cached]) => Number.isInteger(input + cached) && cached >= 0 && cached <= input),
      ),
      { numRuns: 300 },
    );
  });
});

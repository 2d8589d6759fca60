// Small homes that each show one rule of ccusage's. `total` is what ccusage 20.0.24 printed for `codex daily`, and the
// benchmark's section `explain-ccusage` asks it again. Each request has a power of ten, so a total shows which were counted.
import { gzipSync } from "node:zlib";
import { Rollout, spawnedBy } from "../../support/rollout.js";

function thread(meta, seconds) {
  const rollout = new Rollout(meta, seconds);
  rollout.step = 0;
  return rollout;
}

/** Adds one turn for each `[seconds after the one before, running total, tokens]`. */
function withTurns(rollout, ...turns) {
  for (const [seconds, total, tokens] of turns) rollout.wait(seconds).chat([total, 0], [tokens, 0]);
  return rollout;
}

const parent = () => withTurns(thread(), [2, 1, 1], [2, 11, 10], [2, 111, 100]);
const { id: parentId, lines: parentLines } = parent();
const fork = () => thread({ forked_from_id: parentId }, 60);
const subagent = () => thread(spawnedBy(parentId), 60);
const home = (...rollouts) => Object.fromEntries(rollouts.map((one) => [`sessions/${one.name}`, String(one)]));

export const CCUSAGE_HOMES = [
  {
    rule: "a token_count that repeats the running total is skipped",
    files: home(parent().wait(2).count([111, 0], [100, 0])),
    total: 111,
    steps: {},
  },
  {
    rule: "Codex's guess at the context's size is skipped",
    files: home(parent().wait(2).compacted({ message: "Summary." }).count([111, 0], 5000)),
    total: 111,
    steps: {},
  },
  {
    rule: "a repeat that does not follow its original is counted again",
    files: home(parent().wait(2).count([11, 0], [10, 0])),
    total: 121,
    steps: { "repeated-count": 10 },
  },
  {
    rule: "a request that has only a token_usage_record is missed",
    files: home(parent().wait(2).begin().usageRecord("resp_1", [1000, 0]).compacted().end()),
    total: 111,
    steps: { "outside-counter": -1000 },
  },
  {
    rule: "a compressed file is not read",
    files: {
      ...home(withTurns(thread({}, 60), [2, 1000, 1000])),
      [`sessions/${parent().name}.gz`]: gzipSync(String(parent())),
    },
    total: 1000,
    steps: { "compressed-file": -111 },
  },
  {
    rule: "two records on one line are both lost",
    files: { [`sessions/${parent().name}`]: String(parent()).replace(/\n(?=.*"input_tokens":11,)/, "") },
    total: 101,
    steps: { "damaged-line": -10 },
  },
  {
    rule: "a fork's copy of its parent is skipped, however soon its own work follows",
    files: home(parent(), withTurns(fork().copy(parentLines), [-0.9, 1111, 1000])),
    total: 1111,
    steps: {},
  },
  {
    rule: "without the parent's file, a copy is found by its timestamps",
    files: home(withTurns(fork().copy(parentLines), [5, 1111, 1000])),
    total: 1000,
    steps: {},
  },
  {
    rule: "without the parent's file, a copy of one request is counted",
    files: home(withTurns(fork().copy(withTurns(thread(), [2, 1, 1]).lines), [5, 1001, 1000])),
    total: 1001,
    steps: { inherited: 1 },
  },
  {
    rule: "a subagent's first requests are taken for a copy while they are a second apart",
    files: home(parent(), withTurns(subagent(), [5, 1000, 1000], [1, 11_000, 10_000], [1.001, 111_000, 100_000])),
    total: 100_111,
    steps: { "taken-for-copy": -11_000 },
  },
  {
    rule: "a subagent's slower requests are counted",
    files: home(parent(), withTurns(subagent(), [5, 1000, 1000], [1.001, 11_000, 10_000])),
    total: 11_111,
    steps: {},
  },
  {
    rule: "a review is never taken for a copy",
    files: home(
      parent(),
      withTurns(
        thread({ source: { subagent: "review" }, parent_thread_id: parentId }, 60),
        [5, 1000, 1000],
        [0.1, 11_000, 10_000],
      ),
    ),
    total: 11_111,
    steps: {},
  },
  {
    rule: "equal usage in the same millisecond counts once, across files",
    files: home(withTurns(thread(), [5, 10, 10]), withTurns(thread({}, 1), [4, 10, 10])),
    total: 10,
    steps: { "taken-for-repeat": -10 },
  },
  {
    rule: "equal usage in the same millisecond counts twice if the models differ, as a review's copy can",
    files: home(withTurns(thread(), [5, 10, 10]), thread({}, 1).wait(4).chat([10, 0], [10, 0], { model: "gpt-5.5" })),
    total: 20,
    steps: {},
  },
  {
    rule: "a fork whose first line does not name its parent is not known for one",
    files: home(parent(), withTurns(thread({}, 60).copy(parentLines), [5, 1111, 1000])),
    total: 1222,
    steps: { inherited: 111 },
  },
];

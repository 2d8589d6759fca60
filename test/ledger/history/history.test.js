import { expect, test } from "vitest";
import { History } from "../../../src/ledger/history/history.ts";

const size = (category, weight = 1, label = null) => ({ category, weight, ceiling: 2 * weight, name: null, label });
const item = (role, ...sizes) => ({ kind: "item", role, detail: { sizes } });
const at = (line, place) => ({ source: { file: "a", line }, turn: null, writtenBy: null, ...place });
const itemsOf = ({ items }) => Array.from({ length: items.length }, (_, index) => items.at(index));

test("items come back as they went in, across pages", () => {
  const history = new History();
  for (let line = 1; line <= 2500; line++)
    history.accept(item("input", size("user", line, `text ${line}`)), at(line), null);
  expect(itemsOf(history).map(({ source, weight, ceiling, label }) => [source.line, weight, ceiling, label])).toEqual(
    Array.from({ length: 2500 }, (_, index) => [index + 1, index + 1, 2 * index + 2, `text ${index + 1}`]),
  );
});

test("an output has its call's label, line, request and outcome", () => {
  const history = new History();
  const request = {};
  const call = { name: "shell", server: null, command: "make", otherCommands: [], file: null, source: at(3).source };
  history.requestBegan(request);
  history.accept(item("call", size("tool-call", 1, "make all")), at(3, { writtenBy: request }), call);
  call.outcome = "failed";
  history.accept(item("result", size("tool-output")), at(5), call);
  expect(itemsOf(history)).toMatchObject([
    { writtenBy: request, calledBy: null, callLine: 3 },
    {
      writtenBy: null,
      calledBy: request,
      callLine: 3,
      label: "make all",
      call: { command: "make", outcome: "failed" },
    },
  ]);
});

test("every part of a prompt that stands before its turn joins that turn", () => {
  const history = new History();
  const [first, second] = [{ index: 1 }, { index: 2 }];
  // Its two parts then stand on two pages.
  history.accept(item("input", ...Array(1022).fill(size("instructions"))), at(1), null);
  history.accept(item("input", size("environment")), at(1, { turn: first }), null);
  history.accept(item("input", size("user"), size("image")), at(2, { turn: first }), null);
  history.prompted(second);
  expect(
    itemsOf(history)
      .slice(-3)
      .map(({ turn }) => turn.index),
  ).toEqual([1, 2, 2]);
});

test("the thread's own work is marked before its first item that is no copy", () => {
  const history = new History();
  history.accept(item("input", size("user")), at(1), null);
  history.requestBegan({ source: at(2).source });
  history.accept(item("answer", size("assistant")), at(3), null);
  history.accept(item("input", size("user")), at(4), null);
  history.requestBegan({ source: at(5).source });
  expect(history.entries(({ line }) => line < 4).map(({ kind, itemsBefore }) => [kind, itemsBefore])).toEqual([
    ["request", 1],
    ["own-work", 2],
    ["request", 3],
  ]);
});

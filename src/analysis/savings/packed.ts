// A thread's steps as numbers. Both functions name the fields in the same order.
import type { Usage } from "../../model/usage.ts";
import { type PackedNumbers, Packer, Unpacker } from "../packing.ts";
import type { DroppedPart, Part, WorkStep } from "./work.ts";

export function packSteps(steps: readonly WorkStep[]): PackedNumbers {
  const put = new Packer();
  const putPart = ({ kind, repeated, tokens, bytes }: Part) =>
    put.value(kind) && put.value(repeated) && put.number(tokens) && put.number(bytes);
  put.list(steps, (step) => {
    for (const value of [step.kind, step.settings, step.cause, step.usage === null]) put.value(value);
    put.number(step.at);
    if (step.usage) put.usage(step.usage);
    if (step.kind === "apart") return put.value(step.onlyInTotal);
    put.number(step.context);
    put.number(step.pauseMs);
    put.list(step.added, putPart);
    if (step.kind === "compaction") return put.value(step.limit);
    put.value(step.base);
    put.value(step.isInFirstTurn);
    return put.list(step.dropped, ({ part, since }) => putPart(part) && put.number(since));
  });
  return put.packed();
}

export function unpackSteps(packed: PackedNumbers): WorkStep[] {
  const take = new Unpacker(packed);
  const takePart = (): Part => ({
    kind: take.value(),
    repeated: take.value(),
    tokens: take.number(),
    bytes: take.number(),
  });
  const takeDropped = (): DroppedPart => ({ part: takePart(), since: take.number() });
  return take.list((): WorkStep => {
    const kind = take.value<WorkStep["kind"]>();
    const settings = take.value<WorkStep["settings"]>();
    const cause = take.value<WorkStep["cause"]>();
    const isUnrecorded = take.value<boolean>();
    const at = take.numberOrNull();
    // Only a compaction can be without usage.
    const usage = (isUnrecorded ? null : take.usage()) as Usage;
    if (kind === "apart") return { kind, usage, settings, at, cause, onlyInTotal: take.value() };
    const context = take.number();
    const pauseMs = take.numberOrNull();
    const added = take.list(takePart);
    if (kind === "compaction")
      return { kind, usage, settings, at, cause, context, pauseMs, added, limit: take.value() };
    const base = take.value<number | null>();
    const isInFirstTurn = take.value<boolean>();
    return {
      kind,
      usage,
      settings,
      at,
      cause,
      context,
      pauseMs,
      added,
      base,
      isInFirstTurn,
      dropped: take.list(takeDropped),
    };
  });
}

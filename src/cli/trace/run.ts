import { Detail } from "../../model/events.ts";
import { findingsOf } from "../../model/totals.ts";
import { DEFAULT_PLAN, planSpans } from "../../trace/plan.ts";
import { jsonLines } from "../../views/kit/json.ts";
import { type Timeline, timelines } from "../../views/trace/timeline.ts";
import { waterfall } from "../../views/trace/waterfall.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { warnOf } from "../render.ts";
import { chosenTurn, openSession } from "../session.ts";

interface Flags extends SessionFlags {
  turn?: number;
  json?: boolean;
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const session = await openSession(io, name, flags, Detail.tools);
  const only = flags.turn === undefined ? null : chosenTurn(session, flags.turn).map(({ turn }) => turn);
  const options = { ...DEFAULT_PLAN, content: flags.content ?? false };
  if (flags.json) {
    const groups = [...planSpans(session, options)].filter(({ turn }) => !only || (turn && only.includes(turn)));
    await print(io.stdout, jsonLines({ schemaVersion: 1, spans: groups.flatMap((group) => group.spans) }));
  } else {
    function* chosen(): Generator<Timeline> {
      for (const timeline of timelines(planSpans(session, { ...options, tracePer: "session" }))) {
        if (!only || timeline.turn === only[0]) yield timeline;
      }
    }
    await print(io.stdout, waterfall(screenOf(io, io.stdout), session, chosen()));
  }
  await warnOf(io, findingsOf(session));
  return Exit.done;
}

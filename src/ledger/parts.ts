import type { Header } from "../model/events.ts";
import { isChild } from "../model/family.ts";
import type { Need } from "../model/needs.ts";
import { Counter } from "./counter/counter.ts";
import { CountLines } from "./counter/lines.ts";
import { History } from "./history/history.ts";
import { CopyMarks } from "./lineage/marks.ts";
import { Readings } from "./readings.ts";
import { Compactions } from "./requests/compactions.ts";
import { Requests } from "./requests/requests.ts";
import { RequestSettings } from "./requests/settings.ts";
import { UncountedRequests } from "./requests/uncounted.ts";
import { Writers } from "./requests/writers.ts";
import { ToolCalls } from "./tools/tool-calls.ts";
import { Turns } from "./turns/turns.ts";

/** The parts that follow one thread, each with a subject and a state of its own. A part knows only those above it. */
export function createParts(header: Header, needs: readonly Need[]) {
  const history = needs.includes("history") || needs.includes("items") ? new History() : null;
  const tools = new ToolCalls(needs);
  const turns = new Turns(header.createdAt, isChild(header) ? "agent" : "user");
  const counter = new Counter(needs.includes("counts"));
  const settings = new RequestSettings(header.origin);
  const requests = new Requests(settings, (request) => history?.requestBegan(request));
  return {
    history,
    turns,
    counter,
    settings,
    requests,
    compactions: new Compactions(turns, requests),
    uncounted: new UncountedRequests(turns, requests),
    writers: new Writers(turns, counter.totals, tools.lists),
    lines: new CountLines(header.traits.screen, needs.includes("counts")),
    readings: new Readings(),
    marks: new CopyMarks(header),
    tools,
  };
}

export type Parts = Readonly<ReturnType<typeof createParts>>;

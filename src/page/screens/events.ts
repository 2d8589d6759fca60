// What happened to a request besides its usage. A turn's screen shows these too, for all of its requests.
import { grouped } from "../../support/words.ts";
import { dollars, percent } from "../../views/kit/formats.ts";
import type { CompactionRow, MissRow, NoticeRow } from "../../views/page/data.ts";
import { type Child, element, link } from "../dom.ts";
import { breakdown, byline, columns, facts, known, note, showCommand, timeText } from "../parts.ts";
import { at, requestHref, requestOf, requests, spans } from "../session.ts";

const card = (look: string, title: Child[], children: Child[]): HTMLElement =>
  element("section", { class: `card ${look}` }, [element("h2", {}, [element("span", {}, title)]), ...children]);

function requestLink(index: number): HTMLElement {
  const request = at(requests(), index);
  return link(requestHref(request), `request ${request.number}`);
}

export function compactionCard(compaction: CompactionRow): HTMLElement {
  const { install, before, after, next, estimate, kept } = compaction;
  const { total, cost, span } = requestOf(compaction);
  const { ms, inferred } = at(spans(), span);
  const figures = facts([
    ["Context before", known(before)],
    ["Context after", install && known(after), install && estimate ? `Codex estimated ${grouped(estimate)}` : ""],
    ["Tokens it used", total === null ? "not recorded" : grouped(total), cost === null ? "" : dollars(cost)],
    ["Time", timeText(ms, inferred)],
  ]);
  const keptPart =
    kept.length > 0 ? element("div", {}, [element("h3", {}, ["What was kept"]), breakdown(kept, after)]) : null;
  const outcome = install
    ? byline(
        next === null ? "No request has read it yet" : element("span", {}, ["First read by ", requestLink(next)]),
        showCommand(install),
      )
    : note("Nothing was installed, so the context stayed as it was.");
  return card(
    "compaction",
    ["▼ Compaction in ", requestLink(compaction.request)],
    [columns(element("div", {}, [figures, outcome]), keptPart)],
  );
}

export function missCard(miss: MissRow): HTMLElement {
  const { missed, cause, cachedPart, pauseMs } = miss;
  const figures = facts([
    ["Sent before, yet not cached", grouped(missed), `${percent(missed, requestOf(miss).input ?? 0)} of the input`],
    ["Cause", cause],
    ["Cached", cachedPart],
    ["Since the request before", timeText(pauseMs)],
  ]);
  return card("miss", ["× Cache miss"], [figures]);
}

export function noticeCard({ request, useCases, reasons, offer, wait }: NoticeRow): HTMLElement {
  const title = ["◆ SafetyBuffering notice", ...(request === null ? [] : [" in ", requestLink(request)])];
  const figures = facts([
    ["Use cases", useCases || "none given"],
    ["Reasons", reasons || "none given"],
    ["Faster model offered", offer],
  ]);
  return card("notice", title, [figures, note(wait)]);
}

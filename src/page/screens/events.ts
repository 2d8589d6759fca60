// What happened to a request besides its usage. A turn's screen shows these too, for all of its requests.
import { groupBy } from "../../support/collections.ts";
import { grouped, plural } from "../../support/words.ts";
import { percent } from "../../views/kit/formats.ts";
import type { CompactionRow, MissRow, NoticeRow } from "../../views/page/data.ts";
import { type Child, element, link } from "../dom.ts";
import { breakdown, byline, clock, columns, type Fact, facts, known, lineCommand, note, timeText } from "../parts.ts";
import { at, requestHref, requestNamedBy, requests, spans } from "../session.ts";

const card = (look: string, title: Child[], children: Child[]): HTMLElement =>
  element("section", { class: `card ${look}` }, [element("h2", {}, [element("span", {}, title)]), ...children]);

function requestLink(index: number): HTMLElement {
  const request = at(requests(), index);
  return link(requestHref(request), `request ${request.number}`);
}

function costFacts(request: number | null): Fact[] {
  if (request === null) return [["Tokens it used", "none"]];
  const { total, costText, span } = at(requests(), request);
  const { ms, inferred } = at(spans(), span);
  const remark = [costText, ms !== null && `in ${timeText(ms, inferred)}`].filter(Boolean).join(", ");
  return [["Tokens it used", total === null ? "not recorded" : grouped(total), remark]];
}

export function compactionCard({
  request,
  kind,
  failure,
  install,
  before,
  after,
  next,
  estimate,
  kept,
}: CompactionRow): HTMLElement {
  const title =
    request === null
      ? ["▼ New context window, without a summary"]
      : ["▼ Compaction in ", requestLink(request), kind && ` (${kind})`];
  const figures = facts([
    ["Context before", known(before)],
    ["Context after", install && known(after), install && estimate ? `Codex estimated ${grouped(estimate)}` : ""],
    ...costFacts(request),
  ]);
  const keptPart =
    kept.length > 0 ? element("div", {}, [element("h3", {}, ["What was kept"]), breakdown(kept, after)]) : null;
  const outcome = install
    ? byline(
        next === null ? "No request has read it yet" : element("span", {}, ["First read by ", requestLink(next)]),
        lineCommand(install),
      )
    : note(failure ? `It failed: ${failure}. The context stayed as it was.` : "Nothing was installed yet.");
  return card("compaction", title, [columns(element("div", {}, [figures, outcome]), keptPart)]);
}

export function missCard(miss: MissRow): HTMLElement {
  const { missed, cause, cachedPart, pauseMs } = miss;
  const figures = facts([
    [
      "Sent before, yet not cached",
      grouped(missed),
      `${percent(missed, requestNamedBy(miss).input ?? 0)} of the input`,
    ],
    ["Cause", cause],
    ["Cached", cachedPart],
    ["Since the request before", timeText(pauseMs)],
  ]);
  return card("miss", ["× Cache miss"], [figures]);
}

function noticeLine(notice: NoticeRow): HTMLElement {
  const { at, useCases, reasons, offer } = notice;
  const named = (name: string, value: string) =>
    element("span", {}, [`${name}: `, element("b", {}, [value || "none given"])]);
  return byline(
    element("b", {}, [clock(at) || "time unknown"]),
    named("Use cases", useCases),
    named("Reasons", reasons),
    named("Offered model", offer),
    lineCommand(notice),
  );
}

/** One card for the notices of each request. */
export function noticeCards(notices: readonly NoticeRow[]): HTMLElement[] {
  return [...groupBy(notices, ({ request }) => request)].map(([request, group]) => {
    const title = [
      `◆ ${plural(group.length, "SafetyBuffering notice")}`,
      ...(request === null ? [] : [" in ", requestLink(request)]),
    ];
    return card("notice", title, [...group.map(noticeLine), note(group[0].wait)]);
  });
}

import { groupBy, largest } from "../support/collections.ts";
import { grouped } from "../support/words.ts";
import { duration } from "../views/kit/formats.ts";
import { type Child, element, portion, swatch } from "./dom.ts";
import { timeText } from "./parts.ts";
import { callHref, data, type PageSpan, turnOf } from "./session.ts";
import { amount, type ColumnFor } from "./table/columns.ts";
import { sortableTable } from "./table/table.ts";
import { aboutPlace, lineColumn } from "./tables.ts";

const noticesByRequest = groupBy(data.notices, ({ request }) => request);

const labelOf = ({ label, error }: PageSpan): string => (error ? `${label} (${error})` : label);

export const spanLinks = {
  href: (span: PageSpan) => (span.kind === "tool" ? callHref(span) : aboutPlace.href(span)),
  stretch: aboutPlace.stretch,
  look: ({ kind, error }: PageSpan) => `of-${kind}${error ? " failed" : ""}`,
};

export const spanName =
  (title: string, indentOf: (span: PageSpan) => number): ColumnFor<PageSpan> =>
  () => ({
    title,
    width: 16,
    grow: 1,
    value: labelOf,
    text: labelOf,
    cell: (span) => element("span", { style: `padding-left:${indentOf(span) * 0.9}em` }, [labelOf(span)]),
  });

export const spanTime = (bar?: string): ColumnFor<PageSpan> =>
  amount("Time", ({ ms }) => ms, {
    bar,
    text: ({ ms, inferred }) => timeText(ms, inferred),
  });

const spanWait = amount<PageSpan>("Waited", ({ waitedMs }) => waitedMs, {
  rank: 2,
  text: ({ waitedMs }) => (waitedMs ? duration(waitedMs) : ""),
});

const track: ColumnFor<PageSpan> = (rows) => {
  const timed = rows.filter(({ startMs }) => startMs !== null);
  if (timed.length === 0) return null;
  const start = timed.reduce(
    (least, { startMs, waitedMs }) => Math.min(least, (startMs ?? 0) - (waitedMs ?? 0)),
    Infinity,
  );
  const length = largest(timed, ({ startMs, ms }) => (startMs ?? 0) + (ms ?? 0)) - start;
  const piece = (look: string, from: number, ms: number, children: Child[] = []) =>
    element(
      "i",
      { class: look, style: `left:${portion(from - start, length)};width:${portion(ms, length)}` },
      children,
    );

  function cell({ kind, turn, request, startMs, ms, waitedMs, personMs }: PageSpan): Child {
    if (startMs === null) return null;
    const notices = (kind === "sample" && noticesByRequest.get(request)) || [];
    return element("div", { class: "track" }, [
      waitedMs ? piece("queued", startMs - waitedMs, waitedMs) : null,
      personMs ? piece("waiting", startMs - personMs, personMs) : null,
      ms === null ? null : piece(kind, startMs, ms),
      ...notices.map(({ at }) => piece("notice", at === null ? startMs : at - turnOf({ turn }).originAt, 0, ["◆"])),
    ]);
  }
  return { title: "When", width: 8, grow: 2, value: ({ startMs }) => startMs, text: () => "", cell };
};

const KEY: [colour: string, name: string, applies: (span: PageSpan) => unknown][] = [
  ["sample", "model", ({ kind }) => kind === "sample"],
  ["compaction", "compaction", ({ kind }) => kind === "compact"],
  ["install", "new history", ({ kind }) => kind === "install"],
  ["tool", "tool", ({ kind }) => kind === "tool"],
  ["waiting", "waiting for you", ({ personMs }) => personMs],
  ["other", "queued or starting", ({ waitedMs, personMs }) => (waitedMs ?? 0) > (personMs ?? 0)],
];

/** The spans of a turn or a request, on a scale of their own. */
export function spanWaterfall(name: string, rows: readonly PageSpan[]): Child[] {
  const depth = rows[0]?.depth ?? 0;
  const columns: ColumnFor<PageSpan>[] = [
    spanName("Span", (span) => span.depth - depth + Number(span.kind === "tool" || span.kind === "install")),
    lineColumn(3),
    amount("Tokens", ({ tokens }) => tokens, {
      rank: 1,
      below: "tokens ",
      text: ({ kind, tokens }) =>
        tokens !== null ? grouped(tokens) : kind === "tool" || kind === "install" ? "" : "?",
    }),
    spanWait,
    spanTime(),
    track,
  ];
  const key = KEY.map(([colour, words, applies]) =>
    rows.some(applies) ? element("li", {}, [swatch(colour), words]) : null,
  );
  const tilde = element("li", {}, ["~ worked out from the lines around it"]);
  return [element("ul", { class: "legend" }, [...key, tilde]), sortableTable({ name, rows, columns, ...spanLinks })];
}

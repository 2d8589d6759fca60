import { grouped, plural } from "../../support/words.ts";
import { duration } from "../../views/kit/formats.ts";
import type { AdviceRow, HighlightRow, ThreadRow } from "../../views/page/data.ts";
import { type Child, element, link } from "../dom.ts";
import { limitCharts } from "../limits.ts";
import {
  breakdown,
  byline,
  categoryBreakdown,
  columns,
  facts,
  note,
  section,
  timeShares,
  usageFacts,
} from "../parts.ts";
import { at, data, fullTurnNumber, stretchOf, turnHref, turns } from "../session.ts";
import { amount, text } from "../table/columns.ts";
import { sortableTable } from "../table/table.ts";
import { countColumns, tableOfTurns } from "../tables.ts";
import { findingList } from "./explain.ts";
import type { PageScreen } from "./screen.ts";

const ROWS_SHOWN = 7;

function highlight({ text, isFailure, turns: indexes, list }: HighlightRow): HTMLElement {
  const links = indexes
    .map((index) => at(turns(), index))
    .map((turn) => link(turnHref(turn), `Turn ${fullTurnNumber(turn)}`));
  return element("li", { class: isFailure ? "failure" : "" }, [
    text,
    element("span", { class: "chips" }, [...links, link(`#${list}`, "All ›")]),
  ]);
}

function advice({ title, effect, config, note: words }: AdviceRow): HTMLElement {
  const setting = config && element("span", {}, [element("code", {}, [config]), " at the top of config.toml"]);
  return element("li", {}, [element("p", {}, [element("b", {}, [`${title}: `]), effect]), byline(setting, words)]);
}

function threadTable(): HTMLElement {
  return sortableTable<ThreadRow>({
    name: "Threads",
    rows: data.threads,
    most: ROWS_SHOWN,
    columns: [
      text("Thread", ({ name }) => name, { grow: 1 }),
      amount("Turns", (thread) => thread.turns, { rank: 3 }),
      amount("Requests", ({ requests }) => requests, { rank: 4 }),
      ...countColumns<ThreadRow>(),
      amount("Codex shows", ({ codexShows }) => codexShows, { rank: 1.5, below: "Codex shows ", unknown: "" }),
    ],
    href: ({ firstTurn }) => (firstTurn === null ? null : turnHref(at(turns(), firstTurn))),
    stretch: stretchOf,
  });
}

function breakdowns(): Child {
  const { totals, time, uncached, triggers } = data;
  const more = (href: string) => ({ name: "More ›", href });
  return columns(
    totals.input ? section("What filled the context", [categoryBreakdown()], more("#context")) : null,
    element("div", {}, [
      totals.uncached
        ? section("Why input was not cached", [breakdown(uncached, totals.uncached)], more("#cache"))
        : null,
      time.ms ? section("Where the time went", [breakdown(timeShares(time), time.ms, duration)], more("#time")) : null,
    ]),
    triggers.length > 0 ? section("Tokens by what started the turn", [breakdown(triggers, totals.total)]) : null,
  );
}

export function overview(): PageScreen {
  const { totals, time, highlights, limits, threads } = data;
  const warnings = data.findings.filter(({ isWarning }) => isWarning);
  const { codexShows } = totals;
  const usage = usageFacts(totals);
  const [tokens, parts] = [usage.slice(0, 1), usage.slice(1)];
  const lacking = totals.unrecordedRequests > 0 ? `, ${grouped(totals.unrecordedRequests)} without usage` : "";
  return {
    title: "",
    trail: [],
    lead: [
      facts([
        ...tokens,
        ["Codex shows", codexShows === null ? null : link("#explain", grouped(codexShows)), "as “tokens used”"],
        ...parts,
        ["Requests", grouped(totals.requests), `in ${plural(totals.turns, "turn")}${lacking}`],
        ["Time in turns", time.ms ? duration(time.ms) : null],
      ]),
      warnings.length > 0 ? findingList(warnings) : null,
      highlights.length > 0
        ? section("What stands out", [element("ul", { class: "highlights" }, highlights.map(highlight))])
        : null,
    ],
    chart: { stacking: "context" },
    body: [
      section("Costliest turns", [
        tableOfTurns({ name: "Costliest turns", rows: turns(), sortBy: "Total", most: ROWS_SHOWN }),
      ]),
      data.adviceNote
        ? section("What to change", [
            element("ul", { class: "advice" }, data.advice.map(advice)),
            note(data.adviceNote),
          ])
        : null,
      breakdowns(),
      limits.length > 0
        ? section("Limits", [
            limitCharts(limits),
            note("These percentages are the whole account's, so whatever else ran at the time moved them too."),
          ])
        : null,
      threads.length > 1 ? section("Threads", [threadTable()]) : null,
      element("section", {}, [data.noticeNote, ...data.footnotes].map(note)),
    ],
  };
}

import { grouped } from "../../support/words.ts";
import type { FigureAccount, FindingRow } from "../../views/page/data.ts";
import { element } from "../dom.ts";
import { byline, columns, lineCommand, note, section } from "../parts.ts";
import { data } from "../session.ts";
import type { PageScreen } from "./screen.ts";

export function findingList(findings: readonly FindingRow[]): HTMLElement {
  const entries = findings.map((finding) =>
    element("li", { class: finding.isWarning ? "warning" : "" }, [
      element("p", {}, [
        element("b", {}, [`${finding.isWarning ? "Warning" : "Note"} (${finding.code}): `]),
        finding.text,
      ]),
      byline(finding.help, lineCommand(finding)),
    ]),
  );
  return element("ul", { class: "findings" }, entries);
}

function account({ title, code, value, steps }: FigureAccount): HTMLElement {
  const line = (look: string, amount: string, words: string, where: string) =>
    element("tr", { class: look }, [
      element("td", { class: "number" }, [amount]),
      element("td", {}, [words, where ? element("span", { class: "note" }, [` (${where})`]) : null]),
    ]);
  const lines = steps.map(({ amount, text, where, unexplained }) =>
    line(unexplained ? "failed" : "", amount, text, where),
  );
  const body = element("tbody", {}, [
    ...lines,
    line("total", grouped(value), "this figure", `${code} in inspect explain`),
  ]);
  return element("div", {}, [element("h3", {}, [title]), element("table", { class: "account" }, [body])]);
}

/** Why Codex, or another tool, shows another number than the page. */
export function explainTab(): PageScreen {
  const { explanations, findings } = data;
  const body = [
    ...explanations.map(({ title, summary, accounts, notes }) =>
      section(title, [note(summary), columns(...accounts.map(account)), ...notes.map(note)]),
    ),
    findings.length > 0 ? section("Findings", [findingList(findings)]) : null,
  ];
  return { title: "", trail: [], lead: [], body };
}

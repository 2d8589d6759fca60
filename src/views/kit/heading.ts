import { homedir } from "node:os";
import { agentLabel } from "../../model/family.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { modelsOf, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { withTilde } from "../../support/shell.ts";
import { lastPartOf, shortId } from "../../support/words.ts";
import { oneLine, paint, type Screen, safe, truncate, widthOf } from "./text.ts";

const home = homedir();

export function shortFolder(folder: string): string {
  return safe(withTilde(folder, home));
}

/** "subagent tester of 62ce57ae" */
export function relationLabel(thread: Identity): string {
  if (thread.relation === "root") return "";
  return `${agentLabel(thread)}${thread.parentId ? ` of ${shortId(thread.parentId)}` : ""}`;
}

/** Says which thread is shown, by an id that `inspect` accepts. */
export const threadHeading = (screen: Screen, thread: Thread): string[] =>
  identityHeading(screen, thread, modelsOf(requestsOf(thread.turns)));

export function identityHeading(screen: Screen, thread: Identity, models: readonly string[]): string[] {
  const id = safe(shortId(thread.id));
  const folder = thread.cwd ? shortFolder(thread.cwd) : "";
  const facts = [
    relationLabel(thread),
    models.join(", "),
    folder.length > 24 ? `…/${lastPartOf(folder)}` : folder,
    thread.codexVersion ? `Codex ${thread.codexVersion}` : "",
    thread.createdAt === null ? "" : screen.calendar.minute(thread.createdAt),
  ];
  const lines = [paint(screen, "bold", id)];
  for (const fact of facts.filter(Boolean).map((one) => truncate(safe(one), screen.width - id.length - 2))) {
    const last = lines.pop() ?? "";
    lines.push(
      ...(widthOf(last) + 2 + widthOf(fact) <= screen.width
        ? [`${last}  ${fact}`]
        : [last, `${" ".repeat(id.length)}  ${fact}`]),
    );
  }
  return lines;
}

/** The start of the prompt, behind what started the turn if that was not the user: "(heartbeat) Check the deploy." */
export function turnLabel({
  kind,
  prompt,
  imported,
  trigger,
}: Pick<Turn, "kind" | "prompt" | "imported" | "trigger">): string {
  const cause = imported ? "imported" : kind === "prompt" ? trigger !== "user" && trigger : kind;
  return (
    `${cause ? `(${cause === "other" ? "other trigger" : cause}) ` : ""}${oneLine(prompt ?? "")}`.trim() ||
    "(no prompt)"
  );
}

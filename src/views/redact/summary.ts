import type { Session } from "../../model/session.ts";
import { treeTotals } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { shellWord } from "../../support/shell.ts";
import { listed, plural } from "../../support/words.ts";
import { bytes } from "../kit/formats.ts";
import { requestsInWords } from "../kit/requests.ts";
import { paint, paragraphs, type Screen, safe, wrap } from "../kit/text.ts";

export interface Redaction {
  folder: string;
  /** What to pass to `inspect` to open the copy. */
  start: string;
  files: number;
  /** How many of the files belong to a fork's parent or siblings. */
  relatives: number;
  bytes: number;
  /** The copy, read back. */
  copy: Session;
  /** The aspects in which it differs from the original. */
  differences: string[];
  models: string[];
}

function verdict({ copy: { threads }, differences }: Redaction): string {
  if (differences.length > 0)
    return `The copy differs from the original in its ${listed(differences)}. If Codex was still writing, try again when it has stopped. If not, say so in your report.`;
  const totals = treeTotals(threads);
  const turns = sum(threads, (thread) => thread.turns.length);
  const figures = [
    ...(threads.length > 1 ? [plural(threads.length, "thread")] : []),
    plural(turns, "turn"),
    requestsInWords(totals),
    ...(totals.recordedRequests > 0 ? [plural(totals.usage.total, "token")] : []),
  ];
  return `Read back, the copy has the same usage, turns and findings as the original: ${listed(figures)}.`;
}

const stillInIt = (models: readonly string[]): string[] => [
  "Ids, times and record types. A file's name holds your local time.",
  "Token counts, how much of each limit was used, your balance of credits, exit codes and error codes.",
  `Codex's version and settings${models.length > 0 ? `, and the ${models.length > 1 ? "models" : "model"} ${listed(models)}` : ""}.`,
  'The names of Codex\'s own tools, and its fixed phrases, such as "Wall time: 1.2 seconds" and <environment_context>.',
  "The size of every text, and which texts were equal.",
];

export function redactionSummary(screen: Screen, redaction: Redaction): string[] {
  const { folder, start, files, relatives, models } = redaction;
  const ofRelatives = relatives > 0 ? " The files that show what it took over from its parent are among them." : "";
  const wrote = `Wrote ${plural(files, "file")} (${bytes(redaction.bytes)}) to ${folder}, with filler in place of every text, path, name, URL and encrypted blob.`;
  const style = redaction.differences.length > 0 ? "yellow" : undefined;
  return paragraphs(
    wrap(screen, wrote + ofRelatives),
    wrap(screen, verdict(redaction)).map((line) => paint(screen, style, line)),
    [paint(screen, "bold", "Still in it"), ...stillInIt(models).flatMap((text) => wrap(screen, text, "  - "))],
    [`Look at it before you send it: inspect ${safe(shellWord(start))}`],
  );
}

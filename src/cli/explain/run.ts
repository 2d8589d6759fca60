import { expectation, parseExpected } from "../../analysis/explain/expect.ts";
import { explain } from "../../analysis/explain/explain.ts";
import { Detail } from "../../model/events.ts";
import { explainDocument } from "../../views/explain/document.ts";
import { figuresSheet } from "../../views/explain/sheet.ts";
import { explainReport } from "../../views/explain/table.ts";
import { Exit, type Io, print, say, screenOf, UsageError } from "../io.ts";
import { type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { render } from "../render.ts";
import { openSession } from "../session.ts";

interface Flags extends SessionFlags, FormatFlags {
  expect?: string;
  check?: boolean;
  verbose?: boolean;
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const expected = flags.expect === undefined ? null : parseExpected(flags.expect);
  if (flags.expect !== undefined && !expected)
    throw new UsageError("--expect takes a number such as 4522155, 4,522,155, 4.5M or 131K");
  const explanation = explain(await openSession(io, name, flags, Detail.turns));
  const search = expected && expectation(explanation, expected);
  const verbose = flags.verbose ?? false;
  const format = formatOf(flags);
  if (format === "markdown") {
    await print(
      io.stdout,
      (await import("../../views/explain/markdown.ts")).explainMarkdown(explanation, search, verbose),
    );
  } else {
    await render(io, format, {
      table: () => explainReport(screenOf(io, io.stdout), explanation, search, verbose),
      json: () => explainDocument(explanation, search),
      sheet: () => figuresSheet(explanation),
    });
  }
  if (!flags.check || explanation.sound) return Exit.done;
  say(io, "check failed: something is unexplained, or a file is damaged");
  return Exit.checkFailed;
}

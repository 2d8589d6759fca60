import { expectation, parseExpected } from "./analysis/explain/expect.ts";
import { explain } from "./analysis/explain/explain.ts";
import { type Need, TIMELINE_NEEDS } from "./model/needs.ts";
import { codexHome, stateFolder } from "./session/find.ts";
import { loadSession } from "./session/session.ts";
import { InspectError } from "./support/errors.ts";
import { DEFAULT_SPAN_OPTIONS, planSpans as plan, spansOf } from "./trace/plan.ts";
import type { PlannedSpan } from "./trace/span.ts";
import { type ExplainDocument, explainDocument } from "./views/explain/document.ts";
import { type ReportDocument, reportDocument } from "./views/report/document.ts";

export type { Source } from "./model/source.ts";
export type { Usage } from "./model/usage.ts";
export type { ThreadDocument, TurnDocument } from "./views/report/document.ts";
export type { RequestDocument } from "./views/report/request-document.ts";
export type { ExplainDocument, PlannedSpan, ReportDocument };
export { InspectError };

export interface SessionOptions {
  /** Where ids are looked up. The default is `$CODEX_HOME`, else `~/.codex`. */
  codexHome?: string;
  /** Captures and trace bundles, as for `--with`. */
  with?: readonly string[];
  /** Whether to use what `inspect watch` kept. The default is true. */
  captures?: boolean;
  /** Whether to include text from the conversation. The default is false. */
  content?: boolean;
}

function load<Needs extends Need>(session: string | undefined, options: SessionOptions, needs: readonly Needs[]) {
  return loadSession(session, {
    needs,
    content: options.content ?? false,
    home: options.codexHome ?? codexHome(process.env),
    with: options.with ?? [],
    stateFolder: options.captures === false ? null : stateFolder(process.env),
    stdin: session === "-" ? process.stdin : undefined,
  });
}

/** What `inspect SESSION --json` prints. Rejects with an `InspectError` if the session cannot be read. */
export async function readSession(session?: string, options: SessionOptions = {}): Promise<ReportDocument> {
  return reportDocument(await load(session, options, TIMELINE_NEEDS), {
    content: options.content ?? false,
    price: null,
  });
}

/** What `inspect explain SESSION --json` prints. `expect` is a number, or text such as "4.5M". */
export async function explainSession(
  session?: string,
  options: SessionOptions & { expect?: number | string } = {},
): Promise<ExplainDocument> {
  const expected = options.expect === undefined ? null : parseExpected(String(options.expect));
  if (options.expect !== undefined && !expected)
    throw new InspectError(`expect is no number of tokens: ${options.expect}`);
  const explanation = explain(await load(session, options, ["counts", "goals"]));
  return explainDocument(explanation, expected && expectation(explanation, expected));
}

/** The spans that `inspect export SESSION` sends, as plain data and with the same ids. */
export async function planSpans(
  session?: string,
  options: SessionOptions & { tracePer?: "turn" | "session" } = {},
): Promise<PlannedSpan[]> {
  const { content = false, tracePer = "turn" } = options;
  const { threads } = await load(session, options, TIMELINE_NEEDS);
  return [...plan(threads, { ...DEFAULT_SPAN_OPTIONS, content, tracePer })].flatMap(spansOf);
}

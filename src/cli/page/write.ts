import fs from "node:fs/promises";
import { analyseContext } from "../../analysis/context/context.ts";
import { explain } from "../../analysis/explain/explain.ts";
import type { Session } from "../../model/session.ts";
import { DEFAULT_PLAN, planSpans } from "../../trace/plan.ts";
import type { ReportOptions } from "../../views/kit/document.ts";
import { pageData, pageHtml } from "../../views/page/page.ts";
import { timelines } from "../../views/trace/timeline.ts";
import { writeOutput } from "../files.ts";
import { type Io, say, write } from "../io.ts";

/** The build puts these beside this module. */
const asset = (name: string): Promise<string> => fs.readFile(new URL(name, import.meta.url), "utf8");

export async function writePage(io: Io, file: string, session: Session, options: ReportOptions): Promise<void> {
  const sources = {
    session,
    analyses: session.threads.map((thread) => analyseContext(thread)),
    explanation: explain(session),
    timelines: [...timelines(planSpans(session, { ...DEFAULT_PLAN, tracePer: "session" }))],
  };
  const html = pageHtml(pageData(sources, options), {
    script: await asset("browser.js"),
    style: await asset("browser.css"),
  });
  if (file === "-") return write(io.stdout, html);
  await writeOutput(io, file, [html]);
  say(io, `Wrote ${file}. It works offline${options.content ? ", and holds text from the conversation" : ""}.`);
}

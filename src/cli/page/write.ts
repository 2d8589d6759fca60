import fs from "node:fs/promises";
import { createRequire } from "node:module";
import type { Session } from "../../model/session.ts";
import type { ReportOptions } from "../../views/kit/document.ts";
import { pageHtml } from "../../views/page/html.ts";
import { pageData } from "../../views/page/page.ts";
import { writeOutput } from "../files.ts";
import { type Io, say, write } from "../io.ts";
import { showCommands } from "./show-commands.ts";

/** The build makes these from `src/page`, and package.json says where they are. */
const asset = (name: string): Promise<string> => fs.readFile(createRequire(import.meta.url).resolve(name), "utf8");

export async function writePage(io: Io, file: string, session: Session, options: ReportOptions): Promise<void> {
  const assets = { script: await asset("#browser.js"), style: await asset("#browser.css") };
  const html = pageHtml(
    pageData(session, { ...options, showCommand: showCommands(io, session, options.content) }),
    assets,
  );
  if (file === "-") return write(io.stdout, html);
  await writeOutput(io, file, [html]);
  say(io, `Wrote ${file}. It works offline${options.content ? ", and holds text from the conversation" : ""}.`);
}

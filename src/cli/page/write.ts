import fs from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { configOf } from "../../codex/config.ts";
import { TOOLS } from "../../codex/redact/words.ts";
import type { Need } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { codexHome } from "../../session/find.ts";
import { shellWord } from "../../support/shell.ts";
import { shortId } from "../../support/words.ts";
import type { ReportOptions } from "../../views/kit/document.ts";
import { pageData, pageHtml } from "../../views/page/page.ts";
import { writeOutput } from "../files.ts";
import { type Io, say, write } from "../io.ts";
import { sessionArgument } from "../report/argument.ts";

/** The end of a name that Codex gave. It is part of an id, so it tells the file from its neighbours and is not private. */
const END_OF_NAME = /^rollout-.*([0-9a-f]{8}\.jsonl(?:\.zst|\.gz)?)$/;

/** For each file, the command that shows one of its lines, but for the line's number. A path needs `--content`. */
function showCommands(io: Io, { threads, captures }: Session, content: boolean): (file: string) => string {
  const byFile = new Map(threads.map((thread) => [thread.source.file, thread]));
  return (file) => {
    const thread = byFile.get(file);
    const end = END_OF_NAME.exec(path.basename(file))?.[1];
    if (thread && end && sessionArgument(io, thread) === shortId(thread.id))
      return `inspect show ${shortId(thread.id)} `;
    if (content) return `inspect show ${shellWord(file)}:`;
    if (captures.some((capture) => capture.file === file)) return "inspect show CAPTURE:";
    // Neither of the shells of Windows expands a `*`.
    return end && process.platform !== "win32" ? `inspect show rollout-*${end} ` : "inspect show FILE:";
  };
}

/** The build makes these from `src/page`, and package.json says where they are. */
const asset = (name: string): Promise<string> => fs.readFile(createRequire(import.meta.url).resolve(name), "utf8");

export async function writePage(io: Io, file: string, session: Session<Need>, options: ReportOptions): Promise<void> {
  const assets = { script: await asset("#browser.js"), style: await asset("#browser.css") };
  const html = pageHtml(
    pageData(session, {
      ...options,
      showCommand: showCommands(io, session, options.content),
      codexTools: TOOLS,
      configured: configOf(codexHome(io.env)),
    }),
    assets,
  );
  if (file === "-") return write(io.stdout, html);
  await writeOutput(io, file, [html]);
  say(io, `Wrote ${file}. It works offline${options.content ? ", and holds text from the conversation" : ""}.`);
}

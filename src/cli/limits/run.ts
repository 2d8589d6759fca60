import { limitsOf } from "../../analysis/limits/limits.ts";
import { warningsIn } from "../../analysis/sessions/sessions.ts";
import { titlesOf } from "../../session/titles.ts";
import { choose, sessionsShown } from "../../views/limits/choice.ts";
import { limitsDocument } from "../../views/limits/document.ts";
import { limitsSheet } from "../../views/limits/sheet.ts";
import { Exit, type Io, say, screenOf } from "../io.ts";
import { type FormatFlags, formatOf } from "../options.ts";
import { render, warnOf } from "../render.ts";
import { openSurvey, type SurveyFlags } from "../sessions/survey.ts";

interface Flags extends SurveyFlags, FormatFlags {
  limit?: number;
  verbose?: boolean;
}

const TABLE_ROWS = 10;

export async function run(io: Io, folders: string[], flags: Flags): Promise<Exit> {
  const survey = await openSurvey(io, folders, flags);
  const { period, calendar } = survey.selector;
  const windows = limitsOf(survey.families, period);
  const findings = [...survey.findings, ...warningsIn(survey.families, period)];

  const format = formatOf(flags);
  const shown = (flags.limit ?? (format === "table" ? TABLE_ROWS : 0)) || windows.length;
  const newest = windows.slice(-shown);
  await render(io, format, {
    table: async () => {
      const { limitsReport } = await import("../../views/limits/table.ts");
      const choice = choose(windows, shown, flags.verbose ?? false);
      return limitsReport(screenOf(io, io.stdout), {
        ...choice,
        calendar,
        titles: await titlesOf(sessionsShown(choice), survey.folders),
        narrowed: survey.families.some(({ matches }) => !matches),
        inHome: folders.length === 0,
      });
    },
    json: () => limitsDocument(newest, findings),
    sheet: () => limitsSheet(newest),
  });
  if (format !== "table" && newest.length < windows.length)
    say(io, `--limit leaves out the ${windows.length - newest.length} oldest of ${windows.length} windows.`);
  await warnOf(io, findings);
  return Exit.done;
}

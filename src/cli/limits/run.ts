import { limitsOf } from "../../analysis/limits/limits.ts";
import { warningsOfPeriod } from "../../analysis/sessions/sessions.ts";
import type { Period } from "../../model/period.ts";
import { titlesOf } from "../../session/read/prompts.ts";
import { InspectError } from "../../support/errors.ts";
import { listed } from "../../support/words.ts";
import { chooseWindows, sessionsShown } from "../../views/limits/choice.ts";
import { limitsDocument, limitsSheet } from "../../views/limits/document.ts";
import { hasLength, limitName } from "../../views/limits/words.ts";
import { Exit, type Io, say, screenOf } from "../io.ts";
import { type FormatFlags, formatOf } from "../options.ts";
import { render, warnOf } from "../render.ts";
import { selectorWords } from "../selector.ts";
import { type DigestFlags, openDigests } from "../sessions/digests.ts";

interface Flags extends DigestFlags, FormatFlags {
  /** In minutes. */
  window?: number;
  limit?: number;
  verbose?: boolean;
}

const TABLE_ROWS = 5;

export async function run(io: Io, folders: string[], flags: Flags): Promise<Exit> {
  const digests = await openDigests(io, folders, flags);
  const { period, calendar } = digests.selector;
  const { windows: everyLength, otherStoppedTurns } = limitsOf(digests.families, period);
  const windows = everyLength.filter((window) => flags.window === undefined || hasLength(window, flags.window));
  if (windows.length === 0 && everyLength.length > 0)
    throw new InspectError(
      `no window has that length; the readings show the ${listed([...new Set(everyLength.map(limitName))])}`,
    );
  const findings = [...digests.findings, ...warningsOfPeriod(digests.families, period)];

  function selecting({ from, to }: Period): string {
    const bound = (time: number) => calendar.minute(time).replace(" ", "T");
    const until = Number.isFinite(to) ? bound(to) : flags.until;
    return selectorWords({ ...flags, since: bound(from), until }, folders);
  }

  const format = formatOf(flags);
  const isForReading = format === "table" || format === "markdown";
  const shown = (flags.limit ?? (isForReading ? TABLE_ROWS : 0)) || windows.length;
  const choice = chooseWindows(windows, shown, flags.verbose ?? false);
  const narrowed = digests.families.some(({ matches }) => !matches);
  const view = { ...choice, otherStoppedTurns, calendar, narrowed, selecting };
  const table = () => import("../../views/limits/table.ts");
  await render(io, format, {
    table: async () => {
      const titles = await titlesOf(sessionsShown(choice), digests.folders);
      return (await table()).limitsReport(screenOf(io, io.stdout), { ...view, titles });
    },
    markdown: async () => (await table()).limitsMarkdown(view),
    json: () => limitsDocument({ windows, otherStoppedTurns }, shown, findings),
    sheet: () => limitsSheet(windows.slice(-shown)),
  });
  if (!isForReading && shown < windows.length)
    say(io, `--limit leaves out the ${windows.length - shown} oldest of ${windows.length} windows.`);
  await warnOf(io, findings, format);
  return Exit.done;
}

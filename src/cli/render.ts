import { type Finding, isWarning } from "../model/findings.ts";
import { diagnostics, shortfall } from "../views/kit/diagnostics.ts";
import { jsonLines } from "../views/kit/json.ts";
import type { Sheet } from "../views/kit/sheet.ts";
import { wrap } from "../views/kit/text.ts";
import { type Io, print, screenOf } from "./io.ts";
import type { Format } from "./options.ts";

/** The same result in each format. Only the one that is asked for is made. */
export interface Renderings {
  table(): Iterable<string> | Promise<Iterable<string>>;
  json(): unknown;
  sheet(): Sheet;
  markdown(): Iterable<string> | Promise<Iterable<string>>;
}

export async function render(io: Io, format: Format, renderings: Renderings): Promise<void> {
  if (format === "table") return print(io.stdout, await renderings.table());
  if (format === "json") return print(io.stdout, jsonLines(renderings.json()));
  if (format === "markdown") return print(io.stdout, await renderings.markdown());
  const { csvLines } = await import("../views/kit/csv.ts");
  return print(io.stdout, csvLines(renderings.sheet()));
}

/**
 * What may have changed a total goes to standard error, whatever the format. Notes are for `explain`. If totals were
 * printed for a person, a line under them says that they are short, so that a pipe does not lose it.
 */
export async function warnOf(io: Io, findings: readonly Finding[], totalsIn?: Format): Promise<void> {
  const short = shortfall(findings);
  if (short && totalsIn === "table") await print(io.stdout, wrap(screenOf(io, io.stdout), short));
  if (short && totalsIn === "markdown") await print(io.stdout, ["", short]);
  const lines = diagnostics(screenOf(io, io.stderr), findings.filter(isWarning));
  if (lines.length > 0) await print(io.stderr, ["", ...lines]);
}

import type { FamilyDigest } from "../../analysis/sessions/digest.ts";
import { type Groupings, isChronological, isWithinThread, type Order } from "../../analysis/sessions/groupings.ts";
import { sessionRows, warningsOfPeriod } from "../../analysis/sessions/sessions.ts";
import { codexHome, isFolder } from "../../session/find.ts";
import { titlesOf } from "../../session/read/prompts.ts";
import type { Selector } from "../../session/select.ts";
import { plural } from "../../support/words.ts";
import { sessionsDocument, sessionsSheet } from "../../views/sessions/document.ts";
import type { SessionList } from "../../views/sessions/list.ts";
import { Exit, type Io, say, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import { selectorOf } from "../selector.ts";
import { type DigestFlags, openDigests } from "./digests.ts";
import type { RolloutLookup } from "./rollouts.ts";

interface Flags extends DigestFlags, FormatFlags, CostFlags {
  by: Groupings;
  sort?: Order;
  limit?: number;
  content?: boolean;
}

const TABLE_ROWS = 20;

/** A month of days. */
const CHRONOLOGICAL_ROWS = 31;

/** The sessions that the user named one by one, in that order, and then those of the folders. No thread is in two. */
async function familiesIn(io: Io, names: string[], flags: Flags, selector: Selector, lookup: RolloutLookup | null) {
  const families: FamilyDigest[] = [];
  const namesById = new Map<string, string>();
  const seen = new Set<string>();
  function add({ threads }: FamilyDigest): void {
    const [root, ...children] = seen.size === 0 ? threads : threads.filter(({ id }) => !seen.has(id));
    if (root) families.push({ threads: [root, ...children], matches: true });
  }

  for (const name of names.filter((one) => !isFolder(one))) {
    for (const family of (await lookup?.digests(name, selector)) ?? []) {
      const [{ id: rootId }] = family.threads;
      if (namesById.has(rootId))
        say(io, `${name} is the same thread as ${namesById.get(rootId)}, which is counted once.`);
      else namesById.set(rootId, name);
      add(family);
      for (const { id } of family.threads) seen.add(id);
    }
  }
  const folders = names.filter(isFolder);
  const digests = names.length === 0 || folders.length > 0 ? await openDigests(io, folders, flags, selector) : null;
  for (const family of digests?.families ?? []) if (family.matches) add(family);
  const findings = [
    ...(lookup?.findings ?? []),
    ...(digests?.findings ?? []),
    ...warningsOfPeriod(families, selector.period),
  ];
  return { families, names: namesById, folders: digests?.folders ?? [], findings };
}

export async function run(io: Io, args: string[], flags: Flags): Promise<Exit> {
  const { by } = flags;
  const selector = selectorOf(flags);
  const { period, calendar } = selector;
  const price = await pricerOf({ ...flags, cost: flags.cost || flags.sort === "cost" });
  const needsRollouts = isWithinThread(by[0]) || !args.every(isFolder);
  const lookup = needsRollouts ? new (await import("./rollouts.ts")).RolloutLookup(io, by[0], flags.cache) : null;
  const { families, names, folders, findings } = await familiesIn(io, args, flags, selector, lookup);

  const standsAsNamed = by[0] === "session" && folders.length === 0;
  const sort = flags.sort ?? (isChronological(by) ? "key" : standsAsNamed ? null : "total");
  const rows = sessionRows(families, { by, sort, period, calendar, price });

  const format = formatOf(flags);
  const isForReading = format === "table" || format === "markdown";
  const leavesOutOldest = isForReading && isChronological(by) && sort === "key";
  const limit =
    (flags.limit ?? (isForReading ? (leavesOutOldest ? CHRONOLOGICAL_ROWS : TABLE_ROWS) : 0)) || rows.length;
  const [shown, leftOut] = leavesOutOldest
    ? [rows.slice(-limit), rows.slice(0, -limit)]
    : [rows.slice(0, limit), rows.slice(limit)];

  await lookup?.addDetails(shown, folders);
  const titled = (by.includes("session") || by[0] === "turn") && (flags.content || format === "table");
  const roots = new Set(titled ? shown.flatMap(({ root, place }) => (root && !place ? root : [])) : []);
  const list: SessionList = {
    by,
    shown,
    leftOut,
    leavesOutOldest,
    calendar,
    period,
    priced: price !== null,
    findings,
    titled,
    titles:
      roots.size > 0
        ? await titlesOf([...roots], names.size > 0 ? [...folders, codexHome(io.env)] : folders)
        : new Map(),
    details: lookup?.details ?? new Map(),
    names,
  };
  const table = () => import("../../views/sessions/table.ts");
  await render(io, format, {
    table: async () => (await table()).sessionsReport(screenOf(io, io.stdout), list),
    markdown: async () => (await table()).sessionsMarkdown(list),
    json: () => sessionsDocument(list),
    sheet: () => sessionsSheet(list),
  });
  if (format === "csv" && leftOut.length > 0)
    say(io, `${plural(leftOut.length, "more row is", "more rows are")} left out by --limit.`);
  await warnOf(io, findings, format);
  return Exit.done;
}

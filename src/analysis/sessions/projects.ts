import { entryOf, groupBy } from "../../support/collections.ts";

/** One name for the ways of writing a remote: `git@github.com:acme/shop.git` and `https://github.com/acme/shop`. */
export const repositoryName = (remote: string): string =>
  remote
    .replace(/^(?:[^@/]*@)?([^/:]+):(?!\/\/)\/?/, "$1/")
    .replace(/^[a-z+]+:\/\/(?:[^@/]*@)?([^/:]*)(?::\d+)?/i, "$1")
    .replace(/(?:\.git)?\/*$/, "")
    .toLowerCase();

const WINDOWS_PATH = /^(?:[a-z]:|\\\\)/i;

/** Windows ignores case, takes either slash, and has a prefix for long paths. Editors and terminals differ in all three. */
function plainFolder(folder: string): string {
  if (!WINDOWS_PATH.test(folder)) return folder;
  return folder
    .toLowerCase()
    .replaceAll("/", "\\")
    .replace(/^\\\\\?\\(unc\\)?/, (_, network) => (network ? "\\\\" : ""))
    .replace(/\\+$/, "");
}

/** Gives one name for all spellings of a folder: the first that it is asked about. */
export function folderNamer(): (folder: string | null) => string | null {
  const names = new Map<string, string>();
  return (folder) => folder && entryOf(names, plainFolder(folder), () => folder);
}

/** How many of a path's last parts are shown when no other path ends alike. */
const TAIL_PARTS = 2;

/**
 * Short names that tell folders apart. Each has its last two parts, and where those are another's too, the nearest parts
 * above them that differ: `…/acme/…/web/app` and `…/globex/…/web/app`.
 */
export function shortNames(folders: readonly string[]): Map<string, string> {
  const names = new Map<string, string>();
  const paths = folders.map((folder) => ({ folder, parts: folder.split(/(?=[\\/])/).reverse() }));
  /** The paths of `group` have the same `depth` last parts. `shown` holds the depths that their names keep. */
  function name(group: typeof paths, depth: number, shown: readonly number[]): void {
    if (group.length > 1 || depth < TAIL_PARTS) {
      const branches = [...groupBy(group, ({ parts }) => parts[depth]).values()];
      const kept = depth < TAIL_PARTS || branches.length > 1 ? [...shown, depth] : shown;
      for (const branch of branches) name(branch, depth + 1, kept);
      return;
    }
    for (const { folder, parts } of group) {
      const short = parts.map((part, index) => (shown.includes(index) ? part : "\0")).reverse();
      const elided = short.join("").replace(/^\0+/, "…").replace(/\0+/g, "/…");
      names.set(folder, elided.length + 4 < folder.length ? elided : folder);
    }
  }
  name(paths, 0, []);
  return names;
}

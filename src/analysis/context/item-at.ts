import type { ItemEntry } from "../../model/history.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";

/** The item on a line, or its first part. */
export function itemAt({ items }: Thread<"items">, { file, line }: Source): ItemEntry | null {
  for (let index = 0; index < items.length; index++) {
    const item = items.at(index);
    if (item.source.line === line && item.source.file === file) return item;
  }
  return null;
}

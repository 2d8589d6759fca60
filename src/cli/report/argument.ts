import path from "node:path";
import type { Thread } from "../../model/thread.ts";
import { codexHome } from "../../session/folders.ts";
import { shortId } from "../../support/words.ts";
import { safe } from "../../views/kit/text.ts";
import type { Io } from "../io.ts";

/** A longer path would push the rest of a suggested command off the line. */
const LONGEST_PATH = 32;

const NEEDS_NO_QUOTES = /^[\w./][\w./\\:@+=-]*$/;

/** What to type for SESSION to name a thread in the next command. An id finds only what lies in the Codex home. */
export function sessionArgument(io: Io, { id, source }: Thread): string {
  const inHome = path.resolve(source.file).startsWith(path.resolve(codexHome(io.env)) + path.sep);
  if (inHome) return safe(shortId(id));
  return source.file.length <= LONGEST_PATH && NEEDS_NO_QUOTES.test(source.file) ? source.file : "FILE";
}

import fs from "node:fs";
import path from "node:path";
import { placeAround } from "../../codex/home.ts";
import { makeFolder, statOf } from "../../files/disk.ts";
import { codexHome } from "../../session/find.ts";
import { fileError, InspectError } from "../../support/errors.ts";
import { refuseInsideHome } from "../files.ts";
import type { Io } from "../io.ts";

/** Makes the folder for a copy. It must hold nothing else, so that all of it can be sent without a second look. */
export function makeEmptyFolder(io: Io, folder: string, originals: readonly string[]): void {
  refuseInsideHome(codexHome(io.env), folder);
  // The session may lie in a Codex home other than the user's own.
  for (const { folder: home, deep } of originals.map(placeAround)) if (deep) refuseInsideHome(home, folder);
  if (statOf(folder)?.isDirectory() === false) throw new InspectError(`will not write to ${folder}: it is no folder`);
  try {
    makeFolder(folder);
    if (fs.readdirSync(folder).length === 0) return;
  } catch (error) {
    throw fileError("write", folder, error);
  }
  const other = path.join(folder, "redacted");
  throw new InspectError(`will not write to ${folder}: it is not empty. Name a new folder, such as ${other}`);
}

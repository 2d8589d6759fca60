import { storedPath } from "../../codex/captures/stored-path.ts";
import { statOf } from "../../files/disk.ts";
import type { Capture } from "../../model/capture.ts";
import type { Finding } from "../../model/findings.ts";
import type { Need } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";

/** What `--with` named, read as far as it can be without knowing the session. */
export interface Attachments {
  captures: Capture[];
  bundleFolders: string[];
}

export function unattached<Needs extends Need>(threads: Thread<Needs>[], findings: Finding[] = []): Session<Needs> {
  return { threads, findings, captures: [], bundles: [], strayNotices: [] };
}

// Most runs have nothing attached, so the readers are loaded only when they are needed.

export async function readAttachments(paths: readonly string[]): Promise<Attachments> {
  const attachments: Attachments = { captures: [], bundleFolders: [] };
  for (const path of new Set(paths)) {
    const folders = (await import("../../codex/bundle/read.ts")).bundleFolders(path);
    if (folders) attachments.bundleFolders.push(...folders);
    else attachments.captures.push(await (await import("../../codex/captures/read.ts")).readCapture(path));
  }
  return attachments;
}

/** What `inspect watch` has kept for these threads. */
export async function storedCaptures(threads: readonly Thread[], stateFolder: string | null): Promise<Capture[]> {
  if (stateFolder === null) return [];
  const files = threads.map(({ id }) => storedPath(stateFolder, id)).filter((file) => statOf(file));
  const captures: Capture[] = [];
  for (const file of files) captures.push(await (await import("../../codex/captures/stored.ts")).readStored(file));
  return captures;
}

export async function attach(session: Session<"calls">, { captures, bundleFolders }: Attachments): Promise<void> {
  if (bundleFolders.length > 0) {
    const [{ readBundles }, { applyBundle }] = await Promise.all([
      import("../../codex/bundle/read.ts"),
      import("../../ledger/attach/bundle.ts"),
    ]);
    for (const bundle of await readBundles(bundleFolders, new Set(session.threads.map(({ id }) => id)))) {
      applyBundle(session.threads, bundle);
      session.findings.push(...bundle.findings);
      session.bundles.push(bundle);
    }
  }
  if (captures.length > 0) (await import("../../ledger/attach/notices.ts")).applyCaptures(session, captures);
}

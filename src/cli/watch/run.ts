import { type DaemonAddress, isReachable, parseAddress } from "../../codex/daemon/address.ts";
import { TIMELINE_NEEDS } from "../../model/needs.ts";
import type { Period } from "../../model/period.ts";
import { codexHome, stateFolder } from "../../session/folders.ts";
import { existingHome } from "../../session/locate.ts";
import { InspectError } from "../../support/errors.ts";
import { printable } from "../../trace/delivery/destination.ts";
import { escapeControls } from "../../views/kit/json.ts";
import { endedTurnDocument, noticeDocument } from "../../views/watch/document.ts";
import { noticeLines, turnLine, watchHeading } from "../../views/watch/lines.ts";
import { caughtUp, exportStart, observerRemarks, REMARKS } from "../../views/watch/remarks.ts";
import type { LiveExportSetup } from "../../watch/export/live.ts";
import { ExportProgress } from "../../watch/export/progress.ts";
import { type WatchEvents, watch } from "../../watch/watch.ts";
import type { DeliveryFlags } from "../delivery.ts";
import { refuseInsideHome } from "../files.ts";
import { Exit, type Io, say, screenOf, UsageError } from "../io.ts";
import { selectorOf } from "../selector.ts";

interface Flags extends DeliveryFlags {
  appServer?: string;
  attach?: boolean;
  export?: boolean;
  since?: string;
  json?: boolean;
}

/** Attaching can change what Codex does, so it happens only when the user asks for it. */
function daemonOf(io: Io, { appServer, attach }: Flags): DaemonAddress | null {
  if (appServer === undefined && !attach) return null;
  if (attach === false) throw new UsageError("--no-attach cannot be used with --app-server");
  const address = parseAddress(appServer ?? "unix://", codexHome(io.env));
  if (!address) throw new UsageError("--app-server takes ws://host:port, wss://host:port or unix://path");
  return isReachable(address, process.platform) ? address : null;
}

function whyNoNotices({ appServer, attach }: Flags): string {
  if (attach || appServer !== undefined) return REMARKS.noSocketOnWindows;
  return attach === false ? REMARKS.filesOnly : `${REMARKS.filesOnly} ${REMARKS.whatAttachAdds}`;
}

/** A trouble that lasts is told once, and not at every try. */
class Warnings {
  private readonly told = new Set<string>();

  constructor(private readonly io: Io) {}

  readonly warn = (message: string): void => {
    if (!this.told.has(message)) say(this.io, `warning: ${message}`);
    this.told.add(message);
  };

  forget(): void {
    this.told.clear();
  }
}

async function exportSetup(io: Io, flags: Flags, period: Period): Promise<LiveExportSetup> {
  const { planFor, receiverFor } = await import("../delivery-setup.ts");
  const options = planFor(io, flags);
  const { destination, sender } = await receiverFor(io, flags, options);
  const warnings = new Warnings(io);
  const place = { stateFolder: stateFolder(io.env), since: period.from };
  const progress = await ExportProgress.open(place, destination, options, warnings.warn);
  say(io, exportStart(printable(destination.url), progress.isEmpty && flags.since === undefined));
  return {
    sender,
    progress,
    options,
    period,
    problem: warnings.warn,
    recovered() {
      warnings.forget();
      say(io, REMARKS.recovered);
    },
    caughtUp: (turns) => say(io, caughtUp(turns)),
  };
}

export async function run(io: Io, _: string[], flags: Flags): Promise<Exit> {
  const daemon = daemonOf(io, flags);
  const selector = selectorOf(flags);
  const home = existingHome(codexHome(io.env));
  refuseInsideHome(codexHome(io.env), stateFolder(io.env));
  const content = flags.content ?? false;
  const exporting = flags.export ? await exportSetup(io, flags, selector.period) : null;
  const screen = () => screenOf(io, io.stdout);
  const emit = (document: object, lines: () => string[]) =>
    io.stdout.write(`${flags.json ? escapeControls(JSON.stringify(document)) : lines().join("\n")}\n`);

  const events: WatchEvents = {
    started() {
      say(io, `Watching ${home}. Ctrl-C stops.`);
      if (!daemon) say(io, whyNoNotices(flags));
      if (!flags.json) io.stdout.write(`${watchHeading(screen())}\n`);
    },
    observed(event) {
      if (event.is === "notice") emit(noticeDocument(event.notice), () => noticeLines(screen(), event.notice));
      else for (const remark of observerRemarks(event)) say(io, remark);
    },
    turnEnded: (placed) => emit(endedTurnDocument(placed, content), () => [turnLine(screen(), placed)]),
    problem: new Warnings(io).warn,
  };
  const options = {
    home,
    stateFolder: stateFolder(io.env),
    needs: TIMELINE_NEEDS,
    content,
    selector,
    daemon,
    exporting,
  };
  if (!(await watch(options, events, io.interruption()))) throw new InspectError(REMARKS.undelivered);
  return Exit.done;
}

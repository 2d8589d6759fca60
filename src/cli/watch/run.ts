import { type DaemonAddress, isReachable, parseAddress } from "../../codex/daemon/address.ts";
import { TIMELINE_NEEDS } from "../../model/needs.ts";
import { codexHome, existingHome, stateFolder } from "../../session/find.ts";
import type { Selector } from "../../session/select.ts";
import { InspectError } from "../../support/errors.ts";
import { shownAddress } from "../../trace/delivery/destination.ts";
import { escapeControls } from "../../views/kit/json.ts";
import { endedTurnDocument, liveNoticeDocument } from "../../views/watch/document.ts";
import {
  caughtUp,
  exportStart,
  noticeLines,
  observerRemarks,
  REMARKS,
  turnLine,
  watchHeading,
} from "../../views/watch/lines.ts";
import type { LiveExportSetup } from "../../watch/export/live.ts";
import { type WatchEvents, watch } from "../../watch/watch.ts";
import { type DeliveryFlags, LastingWarnings } from "../delivery.ts";
import { refuseInsideHome } from "../files.ts";
import { Exit, type Io, say, screenOf, UsageError } from "../io.ts";
import { pricerOf } from "../prices.ts";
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

async function exportSetup(io: Io, flags: Flags, selector: Selector): Promise<LiveExportSetup> {
  const { deliveryFor, resumedPeriod, selectionName, spanOptionsOf } = await import("../delivery-setup.ts");
  const options = { ...spanOptionsOf(io, flags), pricer: await pricerOf(flags) };
  const { destination, outbox, record } = await deliveryFor(io, flags, options, "only-new");
  say(
    io,
    exportStart(shownAddress(destination), (record.isEmpty || Boolean(flags.again)) && flags.since === undefined),
  );
  const warnings = new LastingWarnings(io);
  return {
    outbox,
    record,
    options,
    period: resumedPeriod(io, record, selectionName(flags, selector, [codexHome(io.env)]), selector.period),
    problem: warnings.warn,
    recovered() {
      warnings.forget();
      say(io, REMARKS.recovered);
    },
    caughtUp: () => say(io, caughtUp(outbox.counts.acknowledged)),
  };
}

export async function run(io: Io, _: string[], flags: Flags): Promise<Exit> {
  const daemon = daemonOf(io, flags);
  const selector = selectorOf(flags);
  const home = existingHome(codexHome(io.env));
  refuseInsideHome(codexHome(io.env), stateFolder(io.env));
  const content = flags.content ?? false;
  const exporting = flags.export ? await exportSetup(io, flags, selector) : null;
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
      if (event.is === "notice") emit(liveNoticeDocument(event.notice), () => noticeLines(screen(), event.notice));
      else for (const remark of observerRemarks(event)) say(io, remark);
    },
    turnEnded: (placed) => emit(endedTurnDocument(placed, content), () => [turnLine(screen(), placed)]),
    problem: new LastingWarnings(io).warn,
  };
  const options = {
    home,
    stateFolder: stateFolder(io.env),
    needs: TIMELINE_NEEDS,
    content,
    selector: { ...selector, period: exporting?.period ?? selector.period },
    daemon,
    exporting,
  };
  if (!(await watch(options, events, io.interruption()))) throw new InspectError(REMARKS.undelivered);
  return Exit.done;
}

import { type DaemonAddress, isReachable, parseAddress } from "../../codex/daemon/address.ts";
import { statOf } from "../../codex/files/home.ts";
import { codexHome, stateFolder } from "../../session/folders.ts";
import { InspectError } from "../../support/errors.ts";
import { printable, resolveDestination, resolveResource, WITHHELD_HEADERS } from "../../trace/config.ts";
import type { LiveExport } from "../../trace/live.ts";
import { endedTurnDocument, noticeDocument } from "../../views/watch/document.ts";
import { noticeLines, turnLine, watchHeading } from "../../views/watch/lines.ts";
import { FILES_ONLY, NO_SOCKET_ON_WINDOWS, observerRemarks } from "../../views/watch/remarks.ts";
import { type WatchEvents, watch } from "../../watch/watch.ts";
import { refuseInsideHome } from "../files.ts";
import { Exit, type Io, say, screenOf, UsageError } from "../io.ts";
import type { DeliveryFlags } from "../options.ts";

interface Flags extends DeliveryFlags {
  appServer?: string;
  attach: boolean;
  export?: boolean;
  json?: boolean;
  content?: boolean;
}

function daemonOf(io: Io, { appServer = "unix://", attach }: Flags, home: string): DaemonAddress | null {
  const address = parseAddress(appServer, home);
  if (!address) throw new UsageError("--app-server takes ws://host:port, wss://host:port or unix://path");
  if (attach && isReachable(address, process.platform)) return address;
  say(io, attach ? NO_SOCKET_ON_WINDOWS : FILES_ONLY);
  return null;
}

async function liveExport(io: Io, flags: Flags): Promise<LiveExport> {
  const destination = resolveDestination(flags, io.env);
  if (destination.withheldHeaders) say(io, WITHHELD_HEADERS);
  say(io, `Finished turns are sent to ${printable(destination.url)}.`);
  const { LiveExport } = await import("../../trace/live.ts");
  const options = { content: flags.content ?? false, resource: resolveResource(flags.serviceName, io.env) };
  return new LiveExport(destination, options, (failure) =>
    say(io, `warning: ${failure} It is tried again after the next turn.`),
  );
}

export async function run(io: Io, _: string[], flags: Flags): Promise<Exit> {
  const home = codexHome(io.env);
  const options = {
    home,
    stateFolder: stateFolder(io.env),
    daemon: daemonOf(io, flags, home),
    content: flags.content ?? false,
  };
  if (!statOf(home)?.isDirectory()) throw new InspectError(`there is no Codex home at ${home}. Set CODEX_HOME`);
  refuseInsideHome(io, options.stateFolder);
  const live = flags.export ? await liveExport(io, flags) : null;
  const screen = () => screenOf(io, io.stdout);
  const emit = (document: object, lines: () => string[]) =>
    io.stdout.write(`${flags.json ? JSON.stringify(document) : lines().join("\n")}\n`);

  const events: WatchEvents = {
    started() {
      say(io, `Watching ${home}. Ctrl-C stops.`);
      if (!flags.json) io.stdout.write(`${watchHeading(screen())}\n`);
    },
    observed(event) {
      if (event.is === "notice") emit(noticeDocument(event.notice), () => noticeLines(screen(), event.notice));
      else for (const remark of observerRemarks(event)) say(io, remark);
    },
    problem: (message) => say(io, `warning: ${message}`),
    turnEnded: (placed) => emit(endedTurnDocument(placed, options.content), () => [turnLine(screen(), placed)]),
    turnsEnded: (session, isNew) => live?.send(session, isNew),
  };
  await watch(options, events, io.interruption());
  const unsent = (await live?.finish()) ?? 0;
  if (unsent > 0) throw new InspectError(`${unsent} spans were not delivered; \`inspect export\` sends them`);
  return Exit.done;
}

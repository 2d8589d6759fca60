import type { DaemonAddress } from "../../codex/daemon/client.ts";
import { daemonSocket, statOf } from "../../codex/files/home.ts";
import { codexHome, stateFolder } from "../../session/folders.ts";
import { InspectError } from "../../support/errors.ts";
import { printable, resolveDestination, resolveResource, WITHHELD_HEADERS } from "../../trace/config.ts";
import type { LiveExport } from "../../trace/live.ts";
import { isoTime } from "../../views/kit/document.ts";
import { turnDocument } from "../../views/report/document.ts";
import { noticeLines, turnLine, watchHeading } from "../../views/watch/lines.ts";
import { type WatchEvents, watch } from "../../watch/watch.ts";
import { refuseInsideHome } from "../files.ts";
import { Exit, type Io, say, screenOf, UsageError } from "../io.ts";
import type { DeliveryFlags } from "../options.ts";

interface Flags extends DeliveryFlags {
  appServer?: string;
  export?: boolean;
  json?: boolean;
  content?: boolean;
}

function addressOf(url: string | undefined, home: string): DaemonAddress {
  if (url === undefined) return { socketPath: daemonSocket(home) };
  if (url.startsWith("unix://")) return { socketPath: url.slice("unix://".length) || daemonSocket(home) };
  if (!/^wss?:\/\//.test(url) || !URL.canParse(url))
    throw new UsageError("--app-server takes ws://host:port, wss://host:port or unix://path");
  return { url };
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
    daemon: addressOf(flags.appServer, home),
    content: flags.content ?? false,
  };
  if (!statOf(home)?.isDirectory()) throw new InspectError(`there is no Codex home at ${home}. Set CODEX_HOME`);
  refuseInsideHome(io, options.stateFolder);
  const live = flags.export ? await liveExport(io, flags) : null;
  const screen = () => screenOf(io, io.stdout);
  const emit = (type: string, fields: object, lines: () => string[]) =>
    io.stdout.write(`${flags.json ? JSON.stringify({ schemaVersion: 1, type, ...fields }) : lines().join("\n")}\n`);

  const events: WatchEvents = {
    started() {
      say(io, `Watching ${home}. Ctrl-C stops.`);
      if (!flags.json) io.stdout.write(`${watchHeading(screen())}\n`);
    },
    attached: (attached) =>
      say(
        io,
        attached
          ? "Attached to Codex's app server: notices are being captured."
          : "No app server answers: notices are not being captured. Still trying.",
      ),
    problem: (message) => say(io, `warning: ${message}`),
    notice: (notice) => emit("notice", { ...notice, at: isoTime(notice.at) }, () => noticeLines(screen(), notice)),
    turnsEnded(ended, session, isNew) {
      for (const { thread, turn } of ended) {
        const document = turnDocument(turn, { content: options.content, price: null });
        emit("turn", { threadId: thread.id, relation: thread.relation, turn: document }, () => [
          turnLine(screen(), { thread, turn }),
        ]);
      }
      live?.send(session, isNew);
    },
  };
  await watch(options, events, io.interruption());
  const unsent = (await live?.finish()) ?? 0;
  if (unsent > 0) throw new InspectError(`${unsent} spans were not delivered; \`inspect export\` sends them`);
  return Exit.done;
}

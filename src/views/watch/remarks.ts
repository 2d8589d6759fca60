import type { ObserverEvent } from "../../model/capture.ts";
import { plural } from "../../support/words.ts";

export const REMARKS = {
  filesOnly: "Following files only: notices are not being captured.",
  whatAttachAdds:
    "--attach would connect to Codex to capture its SafetyBuffering notices, at a small risk that `inspect watch --help` describes.",
  noSocketOnWindows:
    "Node cannot connect to Codex's daemon on Windows: notices are not being captured. --app-server ws://host:port attaches to an app server that listens there.",
  recovered: "The receiver is taking turns again.",
  undelivered:
    "some spans were not delivered. The next start tries them again, but for those of a batch that the receiver kept a part of",
};

export function exportStart(receiver: string, sendsEverything: boolean): string {
  const first = " Nothing is known to have reached it, so every earlier session is sent too; --since limits that.";
  return `Spans are sent to ${receiver}.${sendsEverything ? first : ""}`;
}

export const caughtUp = (spans: number): string =>
  spans === 0 ? "Caught up: nothing earlier was sent." : `Caught up: ${plural(spans, "span")} sent.`;

function untested(version: string | null, tested: string): string {
  const codex = version === null ? "This Codex gave no version" : `This is Codex ${version}`;
  return `warning: ${codex}, and attaching was tested only with ${tested}. On another version it may affect your threads, such as the sandbox of a resumed one. Leaving out --attach and --app-server rules that out.`;
}

export function observerRemarks(event: Exclude<ObserverEvent, { is: "notice" }>): string[] {
  switch (event.is) {
    case "attached":
      return [
        "Attached to Codex's app server: notices are being captured.",
        ...(event.codexVersion === event.testedVersion ? [] : [untested(event.codexVersion, event.testedVersion)]),
      ];
    case "detached":
      return ["No app server answers: notices are not being captured. Still trying."];
    case "problem":
      return [`warning: ${event.message}`];
  }
}

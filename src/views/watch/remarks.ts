import type { ObserverEvent } from "../../model/capture.ts";

export const FILES_ONLY = "Following files only: notices are not being captured.";

export const NO_SOCKET_ON_WINDOWS =
  "Node cannot connect to Codex's daemon on Windows: notices are not being captured. --app-server ws://host:port attaches to an app server that listens there.";

function untested(version: string | null, tested: string): string {
  const codex = version === null ? "This Codex gave no version" : `This is Codex ${version}`;
  return `warning: ${codex}, and attaching was tested only with ${tested}. On another version it may affect your threads, such as the sandbox of a resumed one. --no-attach rules that out.`;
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

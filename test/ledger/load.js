import { Detail } from "../../src/model/events.ts";
import { loadSession } from "../../src/session/load.ts";

/** The model of everything in a file or a folder, without a command around it. */
export const sessionIn = (name, detail = Detail.turns) =>
  loadSession(name, {
    detail,
    countLines: true,
    content: false,
    home: process.env.CODEX_HOME,
    with: [],
    stateFolder: null,
  });

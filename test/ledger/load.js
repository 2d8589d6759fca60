import { loadSession } from "../../src/session/session.ts";

/** The model of everything in a file or a folder, without a command around it. */
export const sessionIn = (name, needs = ["history"]) =>
  loadSession(name, {
    needs: [...needs, "counts", "goals"],
    content: false,
    home: process.env.CODEX_HOME,
    with: [],
    stateFolder: null,
  });

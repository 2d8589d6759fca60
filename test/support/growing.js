import { RolloutReader } from "../../src/codex/rollout/reader.ts";
import { Ledger } from "../../src/ledger/ledger.ts";

/** The thread after each line, from one ledger that stays open, as in `watch`. */
export function* statesOf(lines) {
  const options = { needs: ["history", "calls"], content: false };
  const ledger = new Ledger(options);
  const reader = new RolloutReader(
    "rollout",
    options,
    ledger.open({ path: "rollout", threadId: null, rolloutId: null }),
  );
  for (const line of lines) {
    reader.push(Buffer.from(`${line}\n`));
    const [own] = ledger.threads.values();
    if (own) yield own.thread();
  }
}

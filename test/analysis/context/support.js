import { loadNamed } from "../../../src/session/read/named.ts";
import { json } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

/** A rollout that keeps its own running total. */
export class Billed extends Rollout {
  total = [0, 0, 0, 0];

  /** Writes the `token_count` of one request. */
  bill(input, output = 10, cached = 0, reasoning = 0) {
    const last = [input, output, cached, reasoning];
    this.total = this.total.map((sum, index) => sum + last[index]);
    return this.count(this.total, last);
  }

  /** A whole turn of one request. */
  ask(input, cached, context) {
    return this.turn("Go on.", context).answer().bill(input, 10, cached).end();
  }

  /** One request that runs a command. */
  run(input, cached, { cmd = "ls", output = "ok", reasoning = 0 } = {}) {
    const id = `call_${this.lines.length}`;
    if (reasoning > 0) this.reasoning();
    return this.call(id, cmd)
      .bill(input, 20 + reasoning, cached, reasoning)
      .result(id, output);
  }

  search() {
    return this.item("web_search_call", { status: "completed", action: { type: "search", query: "widgets" } });
  }
}

/** A text of this many tokens. */
export const words = (count) => "word ".repeat(count);

export const contextOf = async (rollout, ...args) => (await json("context", fileWith(rollout), ...args)).threads[0];

/** The size and the carried tokens of each item of a category. */
export const sizes = ({ items }, category) =>
  items.filter((item) => item.category === category).map(({ tokens, carriedTokens }) => [tokens, carriedTokens]);

export async function threadOf(rollout, needs = ["history", "items"]) {
  const stdin = [Buffer.from(String(rollout))];
  const { threads } = await loadNamed("-", { stdin, needs, content: false, with: [], stateFolder: null, home: "" });
  return threads[0];
}

// Writes sessions whose token_count lines carry rate limits. All times are minutes from `START`.
import { json } from "../../support/cli.js";
import { folderWith } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";

export const timeAt = (minutes) => new Date(START + minutes * 60_000).toISOString();

/** A five-hour window, unless `minutes` says otherwise. */
export const limits = (percent, { resets = 200, minutes = 300, id = "codex", credits } = {}) => ({
  limit_id: id,
  credits: credits === undefined ? null : { has_credits: credits > 0, unlimited: false, balance: credits.toFixed(10) },
  primary: {
    used_percent: percent,
    window_minutes: minutes,
    resets_at: resets === null ? null : START / 1000 + resets * 60,
  },
});

/** The five-hour window and the weekly one. */
export const both = (hours, week) => ({
  ...limits(hours),
  secondary: limits(week, { minutes: 10_080, resets: 9000 }).primary,
});

export class Metered extends Rollout {
  total = 0;

  constructor(minutes = 0, meta = {}) {
    super(meta, minutes * 60);
    this.step = 0;
  }

  at(minutes) {
    this.time = START + minutes * 60_000;
    return this;
  }

  spend(tokens, rateLimits) {
    this.total += tokens;
    return this.count([this.total, 0], [tokens, 0], { rate_limits: rateLimits });
  }

  /** A turn of one request, which takes a second and ends at a time. */
  ask(minutes, tokens, rateLimits) {
    return this.at(minutes).wait(-1).turn().wait(1).answer().spend(tokens, rateLimits).end();
  }

  /** One turn with a request for each reading, a minute apart. */
  work(minutes, tokens, ...readings) {
    this.at(minutes).wait(-1).turn();
    for (const [n, reading] of readings.entries()) {
      const id = `call-${minutes}-${n}`;
      this.at(minutes + n)
        .call(id)
        .result(id)
        .spend(tokens, reading);
    }
    return this.end();
  }

  /** A turn that the usage limit refuses. */
  refused(minutes) {
    const error = { message: "The usage limit was reached.", codex_error_info: "usage_limit_exceeded" };
    return this.at(minutes).turn().event("task_complete", { turn_id: this.turnId, error });
  }
}

export const homeOf = (...rollouts) =>
  folderWith(Object.fromEntries(rollouts.map((rollout) => [`sessions/${rollout.name}`, rollout])));

export const windowsIn = async (...rollouts) => (await json("limits", homeOf(...rollouts))).windows;

// Writes sessions whose token_count lines carry rate limits. All times are minutes from `START`.
import { json } from "../../support/cli.js";
import { folderWith } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";

export const timeAt = (minutes) => new Date(START + minutes * 60_000).toISOString();

/** A five-hour window, unless `minutes` says otherwise. */
export const limits = (percent, { resets = 200, minutes = 300, id = "codex" } = {}) => ({
  limit_id: id,
  primary: {
    used_percent: percent,
    window_minutes: minutes,
    resets_at: resets === null ? null : START / 1000 + resets * 60,
  },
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
}

export const homeOf = (...rollouts) =>
  folderWith(Object.fromEntries(rollouts.map((rollout) => [`sessions/${rollout.name}`, rollout])));

export const windowsIn = async (...rollouts) => (await json("limits", homeOf(...rollouts))).windows;

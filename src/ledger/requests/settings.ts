import type { Body } from "../../model/events.ts";
import type { Origin } from "../../model/origin.ts";
import { type Settings, UNKNOWN_SETTINGS } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";
import { entryOf } from "../../support/collections.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";

/** Follows the provider, model, effort and service tier that the next request is sent with. */
export class RequestSettings {
  private settings: Settings;
  /** Codex writes a change of tier at once, but the turn that is under way keeps the tier that it began with. */
  private nextTier: { serviceTier: string | null; after: TrackedTurn } | null = null;

  constructor({ provider, localProvider }: Origin) {
    this.settings = { ...UNKNOWN_SETTINGS, provider, local: localProvider };
  }

  inTurn(tracked: TrackedTurn): Settings {
    if (this.nextTier && this.nextTier.after !== tracked) this.applyTier(this.nextTier.serviceTier);
    return this.settings;
  }

  setModel({ model, effort }: Body<"turn-context">): void {
    const { settings } = this;
    if (model !== settings.model || effort !== settings.effort) this.settings = { ...settings, model, effort };
  }

  /** A thread can be resumed with another provider than its header names. */
  setProvider({ provider: named }: Body<"service-tier">): void {
    if (named && named.provider !== this.settings.provider)
      this.settings = { ...this.settings, provider: named.provider, local: named.localProvider };
  }

  setTier({ serviceTier }: Body<"service-tier">, current: TrackedTurn | undefined): void {
    if (!current?.isUnderWay) {
      this.applyTier(serviceTier);
      return;
    }
    this.inTurn(current);
    this.nextTier = { serviceTier, after: current };
  }

  private applyTier(serviceTier: string | null): void {
    this.nextTier = null;
    if (serviceTier !== this.settings.serviceTier) this.settings = { ...this.settings, serviceTier };
  }
}

/**
 * A parent can pass a tier to `spawn_agent`, and only that call says so. It holds for the subagent's requests up to the
 * first for which its own file records a tier.
 */
export function applySpawnedTier({ turns }: Pick<Thread, "turns">, serviceTier: string): void {
  const changed = new Map<Settings, Settings>();
  for (const request of requestsOf(turns)) {
    const { settings } = request;
    if (settings.serviceTier !== null) return;
    request.settings = entryOf(changed, settings, () => ({ ...settings, serviceTier }));
  }
}

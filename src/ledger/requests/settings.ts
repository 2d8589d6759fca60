import type { Body } from "../../model/events.ts";
import type { Origin } from "../../model/origin.ts";
import type { Settings } from "../../model/request.ts";

/** Follows the model, effort and service tier that the next request is sent with. */
export class RequestSettings {
  private settings: Settings;

  constructor({ provider, localProvider }: Origin) {
    this.settings = { model: null, effort: null, serviceTier: null, provider, local: localProvider };
  }

  get current(): Settings {
    return this.settings;
  }

  setModel({ model, effort }: Body<"turn-context">): void {
    const { settings } = this;
    if (model !== settings.model || effort !== settings.effort) this.settings = { ...settings, model, effort };
  }

  setTier({ serviceTier }: Body<"service-tier">): void {
    if (serviceTier !== this.settings.serviceTier) this.settings = { ...this.settings, serviceTier };
  }
}

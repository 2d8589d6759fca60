// Records about the thread as a whole: its header, its settings and its voice sessions.
import type { EventBody } from "../../../model/events.ts";
import { asNumber, asObject, asString, asStrings, type JsonObject } from "../../json.ts";
import { always, type DecoderSet } from "../decoder.ts";
import { abridged, repeated } from "../fast/shortcuts.ts";
import { headerEvent, providerOf } from "../header.ts";

/** No file system has longer paths. The instructions, which are most of a header, are not needed. */
const LONGEST_PATH_BYTES = 4096;

/** `source.subagent.thread_spawn` is the deepest object that is read. */
const HEADER_DEPTH = 5;

function settingsApplied(event: JsonObject): EventBody {
  const { service_tier, model_provider_id } = asObject(event.thread_settings);
  const provider = typeof model_provider_id === "string" ? providerOf(model_provider_id) : null;
  return { kind: "service-tier", serviceTier: asString(service_tier), provider };
}

export const THREAD_DECODERS: DecoderSet = {
  records: {
    session_meta: always(
      (meta) => headerEvent(meta, { bare: false }),
      abridged({ textBytes: LONGEST_PATH_BYTES, depth: HEADER_DEPTH }),
    ),
    realtime_item: always(({ type }) =>
      type === "realtime_session_started" || type === "realtime_session_closed"
        ? { kind: "realtime", active: type === "realtime_session_started" }
        : null,
    ),
  },
  events: {
    thread_settings_applied: always(settingsApplied, repeated),
    thread_rolled_back: always((event) => ({ kind: "rollback", turns: asNumber(event.num_turns) ?? 0 })),
    safety_buffering: always((event) => ({
      kind: "notice",
      notice: {
        model: asString(event.model),
        useCases: asStrings(event.use_cases) ?? [],
        reasons: asStrings(event.reasons) ?? [],
        fasterModel: asString(event.faster_model),
        fasterModelFrom: null,
      },
    })),
  },
};

// Events that say that a compaction has ended. The `compacted` record itself is read in items/.
import type { EventBody } from "../../../model/events.ts";
import { asTime } from "../../json.ts";
import { always, type DecoderSet } from "../decoder.ts";
import { constant, onlyIfBodyBegins } from "../fast/shortcuts.ts";

const ENDED: EventBody = { kind: "compaction-ended", startedAt: null };

/** What the earliest versions tell the user in place of `context_compacted`. */
const COMPACTION_MESSAGE = "Compact task completed";

export const COMPACTION_DECODERS: DecoderSet = {
  events: {
    context_compacted: always(...constant(ENDED)),
    agent_message: always(
      ({ message }) => (message === COMPACTION_MESSAGE ? ENDED : null),
      onlyIfBodyBegins(COMPACTION_MESSAGE),
    ),
  },
  completedItems: {
    ContextCompaction: always((_, __, event) => ({ kind: "compaction-ended", startedAt: asTime(event.started_at_ms) })),
  },
};

// The records that hold what the model read and wrote: prompts, items, and the history that a compaction installs.
import { asString } from "../../json.ts";
import { always, type Decode, type DecoderSet, forHistory } from "../decoder.ts";
import { repeated } from "../fast/shortcuts.ts";
import { decodeCompacted } from "./compacted.ts";
import { contentText, decodeItem, ITEM_ROLES, promptEvent } from "./items.ts";
import { decodeTurnSetup, decodeWorldState } from "./setup.ts";
import { compactedShortcut, itemShortcut, messageShortcut } from "./shortcuts.ts";

/** Only `codex migrate-rollouts` gives items such ids. */
const MIGRATED_ID = /^item-\d+$/;

const userMessage: Decode = (item, options) => {
  const event = promptEvent(contentText(item), options);
  return MIGRATED_ID.test(asString(item.id) ?? "") ? { ...event, migrated: true } : event;
};

export const ITEM_DECODERS: DecoderSet = {
  records: {
    compacted: always(decodeCompacted, compactedShortcut),
    turn_context: forHistory(decodeTurnSetup, repeated),
    world_state: forHistory(decodeWorldState, repeated),
  },
  events: {
    user_message: always((event, options) => {
      const context = event.kind === "environment_context" || event.kind === "user_instructions";
      return context ? null : promptEvent(asString(event.message) ?? "", options);
    }),
  },
  completedItems: { UserMessage: always(userMessage) },
  responseItems: {
    ...Object.fromEntries(
      Object.entries(ITEM_ROLES).map(([type, role]) => [type, always(decodeItem, itemShortcut(type, role))]),
    ),
    configuration_update: forHistory(({ reasoning }) => (reasoning ? { kind: "effort-appended" } : null)),
    message: always(decodeItem, messageShortcut),
  },
};

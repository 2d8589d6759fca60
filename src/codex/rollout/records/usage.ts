// The two records that hold usage. Their numbers are passed on as they were written, however odd.
import type { EventBody } from "../../../model/events.ts";
import { NO_USAGE, plus } from "../../../model/usage.ts";
import { asNumber, asString, asTime, isObject, type JsonObject } from "../../json.ts";
import { rolloutUsage } from "../../usage.ts";
import { always, type DecoderSet } from "../decoder.ts";
import { scannedCount } from "../fast/count.ts";
import { decodeLimits, limitWindow } from "./limits.ts";

const INVALID_USAGE: EventBody = {
  kind: "damage",
  code: "invalid-usage",
  message: "a token count is missing or is no whole number",
};

function count({ info, rate_limits }: JsonObject, record: JsonObject): EventBody {
  const limits = decodeLimits(rate_limits, asTime(record.timestamp));
  if (!isObject(info)) return { kind: "empty-count", limits };
  const total = rolloutUsage(info.total_token_usage);
  const last = rolloutUsage(info.last_token_usage);
  if (!total || !last) return INVALID_USAGE;
  // A running total can pass 2^31, so it gets the layout of a sum: see `combine` in the model's usage.
  return { kind: "count", total: plus(NO_USAGE, total), last, window: asNumber(info.model_context_window), limits };
}

function usageRecord(record: JsonObject): EventBody {
  const usage = rolloutUsage(record.usage);
  if (!usage) return INVALID_USAGE;
  return {
    kind: "usage-record",
    usage,
    threadId: asString(record.thread_id),
    turnId: asString(record.turn_id),
    responseId: asString(record.response_id),
    model: asString(record.model),
  };
}

export const USAGE_DECODERS: DecoderSet = {
  records: { token_usage_record: always(usageRecord) },
  events: {
    token_count: always((event, _, record) => count(event, record), scannedCount({ decodeLimits, limitWindow })),
  },
};

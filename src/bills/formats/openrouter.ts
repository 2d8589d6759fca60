// OpenRouter's CSV of requests.
import { billedUsage, idIn, modelIn, type RowFields, wholeSecond } from "../fields.ts";
import { type BillFormat, billRow } from "../format.ts";

/** A spreadsheet rewrites the time in its own country's form, but the id holds the same time in Unix seconds. */
function timeOf(record: RowFields) {
  const seconds = /^gen-(\d{10})-/.exec(record.text("generation_id") ?? "")?.[1];
  const written = record.time("created_at");
  const time = seconds && (!written || written.roundingMs > 0) ? wholeSecond(Number(seconds) * 1000) : written;
  if (!time) throw record.fault("created_at", "is no time of the form 2026-03-02 14:30:00");
  return time;
}

export const openRouter: BillFormat = {
  kind: "openrouter",
  rowIs: "request",
  namesThreads: false,
  recognises: (has) => has("generation_id") && has("tokens_prompt") && has("tokens_completion"),
  open: (into) => ({
    read(record) {
      const responseId = idIn(record.text("generation_id"));
      const usage = billedUsage(record.inputAndOutput("tokens_prompt", "tokens_completion"), {
        cachedInput: record.countIfGiven("tokens_cached"),
        reasoningOutput: record.countIfGiven("tokens_reasoning"),
      });
      const model = modelIn(record.text("model_permaslug") ?? record.text("model"));
      const usd = record.dollars("cost_total");
      into.add(billRow(timeOf(record), usage, { source: record.source, usd, model, responseId }), responseId);
    },
  }),
};

import { describe, expect, test, vi } from "vitest";
import { USAGE_DECODERS } from "../../../../src/codex/rollout/records/usage.ts";
import { BOTH_PATHS, EXAMPLE_LINES } from "../../support.js";

// A developer who reads a new field changes the decoder alone. The fast path must then hand it that field.
describe.each(BOTH_PATHS)("%s", (_, read) => {
  const { records, events } = USAGE_DECODERS;
  test.each([
    ["a usage record", records.token_usage_record, "token_usage_record", '"usage":'],
    ["a usage record's end", records.token_usage_record, "token_usage_record", '"thread_token_usage":'],
    ["a token_count's info", events.token_count, "token_count", '"model_context_window":'],
    ["a token_count", events.token_count, "token_count", '"rate_limits":'],
  ])("gives the decoder a new field in %s", async (_, decoder, type, before) => {
    const line = EXAMPLE_LINES.find((one) => one.includes(`"type":"${type}"`) && one.includes(before));
    const { decode } = decoder;
    const spy = vi.spyOn(decoder, "decode").mockImplementation((value, ...rest) => ({
      ...decode(value, ...rest),
      region: value.region ?? value.info?.region,
    }));
    const found = await read([line.replace(before, `"region":"eu",${before}`)]).finally(() => spy.mockRestore());
    expect(found).toMatchObject([{ region: "eu" }]);
  });
});

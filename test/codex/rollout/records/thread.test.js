import { expect, test } from "vitest";
import { BOTH_PATHS, event } from "../../support.js";

test.each(BOTH_PATHS)("%s follows the tier and the provider", async (_, read) => {
  const fast = { service_tier: "priority", model_provider_id: "openai" };
  const lines = [fast, fast, { model_provider_id: "ollama" }, {}].map((thread_settings) =>
    event("thread_settings_applied", { thread_settings }),
  );
  expect((await read(lines)).map(({ serviceTier, provider }) => [serviceTier, provider])).toEqual([
    ["priority", { provider: "openai", localProvider: false }],
    ["priority", { provider: "openai", localProvider: false }],
    [null, { provider: "ollama", localProvider: true }],
    [null, null],
  ]);
});

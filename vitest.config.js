import { defineConfig } from "vitest/config";

const project = (name, include, timeout) => ({
  test: { name, include, testTimeout: timeout, hookTimeout: timeout, setupFiles: ["test/support/setup.js"] },
});

export default defineConfig({
  test: {
    projects: [
      project("unit", ["test/*.test.js", "test/!(real)/**/*.test.js"], 60_000),
      project("install", ["test/real/install/*.test.js"], 600_000),
      project("page", ["test/real/page/*.test.js"], 120_000),
      project("codex", ["test/real/codex/*.test.js"], 300_000),
      // The first run builds Jaeger.
      project("jaeger", ["test/real/jaeger/*.test.js"], 2_400_000),
    ],
  },
});

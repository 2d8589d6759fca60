import { defineConfig } from "vitest/config";

const project = (name, include, timeout) => ({
  test: { name, include, testTimeout: timeout, hookTimeout: timeout, setupFiles: ["test/support/setup.js"] },
});

export default defineConfig({
  test: {
    projects: [
      project("unit", ["test/!(*.long).test.js", "test/!(real)/**/!(*.long).test.js"], 120_000),
      project("long", ["test/**/*.long.test.js"], 600_000),
      project("install", ["test/real/install/*.test.js"], 600_000),
      project("page", ["test/real/page/*.test.js"], 120_000),
      project("codex", ["test/real/codex/*.test.js"], 300_000),
      // The first runs install Node for Windows, and MLflow.
      project("windows", ["test/real/windows/*.test.js"], 900_000),
      project("mlflow", ["test/real/mlflow/*.test.js"], 900_000),
      // The first run builds Jaeger.
      project("jaeger", ["test/real/jaeger/*.test.js"], 2_400_000),
    ],
  },
});

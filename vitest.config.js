import fs from "node:fs";
import { defineConfig } from "vitest/config";

// The files of one process share their modules, which take longer to load than most tests take to run.
const project = (name, include, timeout, env) => ({
  test: {
    name,
    include,
    env,
    isolate: false,
    restoreMocks: true,
    testTimeout: timeout,
    hookTimeout: timeout,
    setupFiles: ["test/support/setup.js"],
  },
});

const withLongRuns = fs
  .readdirSync("test", { recursive: true })
  .map((file) => `test/${file}`)
  .filter((file) => file.endsWith(".test.js") && fs.readFileSync(file, "utf8").includes("support/runs.js"));

export default defineConfig({
  test: {
    // By default one processor is left idle, which on two is half of them.
    maxWorkers: "100%",
    projects: [
      project("unit", ["test/!(*.long).test.js", "test/!(real)/**/!(*.long).test.js"], 120_000),
      project("long", ["test/**/*.long.test.js", ...withLongRuns], 600_000, { LONG_RUNS: "1" }),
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

import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { exec } from "../support/cli.js";
import { fileWith, folderWith } from "../support/files.js";
import { idAt, Rollout, spawnedBy } from "../support/rollout.js";

const oneRequest = (header, second, tokens) => new Rollout(header, second).chat([tokens, 0], [tokens, 0]);

describe("a home that is large enough for several threads", () => {
  const roots = Array.from({ length: 1600 }, (_, n) => oneRequest({ id: idAt(n, "c") }, n, n + 1));
  const children = roots
    .slice(0, 3)
    .map(({ id }, n) => oneRequest({ ...spawnedBy(id), id: idAt(20 + n, "d") }, 20 + n, 5000));
  const home = folderWith(Object.fromEntries([...roots, ...children].map((one) => [`sessions/${one.name}`, one])));
  const expected = roots.map((_, n) => n + 1 + (n < 3 ? 5000 : 0)).sort((a, b) => b - a);

  /** `inWorker` runs in a worker in place of its first answer. The main thread reads nothing until a worker is ready. */
  async function run(processors, inWorker) {
    const folder = folderWith();
    const preload = `
      const fs = require("node:fs");
      const { isMainThread, parentPort, Worker } = require("node:worker_threads");
      require("node:os").availableParallelism = () => ${processors};
      const mark = (name) => fs.writeFileSync(${JSON.stringify(folder + path.sep)} + name, "");
      if (isMainThread) {
        const { on } = Worker.prototype;
        Worker.prototype.on = function (name, listener) {
          while (name === "exit" && !fs.existsSync(${JSON.stringify(path.join(folder, "ready"))}));
          return on.call(this, name, listener);
        };
      } else {
        const post = parentPort.postMessage.bind(parentPort);
        parentPort.postMessage = (outcomes) => {
          if (outcomes.length > 0) { mark("worked"); ${inWorker} }
          post(outcomes);
          mark("ready");
        };
      }`;
    const env = { NODE_OPTIONS: `--require ${fileWith(preload, "preload.cjs")}` };
    const { stdout } = await exec(["sessions", home, "--json", "--no-cache"], env);
    return {
      totals: JSON.parse(stdout).rows.map(({ usage }) => usage.total),
      worked: fs.existsSync(path.join(folder, "worked")),
    };
  }

  test.each([1, 4])("gives every request once on %i processors", async (processors) => {
    expect(await run(processors, "")).toEqual({ totals: expected, worked: processors > 1 });
  });

  test.each(["process.exit(1);", 'throw new Error("a fault");'])(
    "gives the same if a worker does %s",
    async (death) => {
      expect(await run(2, death)).toEqual({ totals: expected, worked: true });
    },
  );
});

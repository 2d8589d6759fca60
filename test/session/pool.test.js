import { describe, expect, test } from "vitest";
import { exec, withProcessors } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { idAt, Rollout, spawnedBy } from "../support/rollout.js";

const large = (header, second) =>
  new Rollout(header, second).turn().call("c1").result("c1", "x".repeat(9e6)).count([100, 10], [100, 10]).end();

describe("a home that is large enough for several threads", () => {
  const roots = Array.from({ length: 10 }, (_, n) => large({ id: idAt(n, "c") }, n));
  const children = roots.slice(0, 3).map(({ id }, n) => large({ ...spawnedBy(id), id: idAt(20 + n, "d") }, 20 + n));
  const files = Object.fromEntries([...roots, ...children].map((one) => [`sessions/${one.name}`, one]));

  test.each([1, 2, 4])("gives every request once on %i processors", async (count) => {
    const args = ["sessions", folderWith(files), "--json", "--no-cache"];
    const { rows } = JSON.parse((await exec(args, withProcessors(count))).stdout);
    expect(rows.map(({ usage }) => usage.total).sort()).toEqual([...Array(7).fill(110), ...Array(3).fill(220)]);
  });
});

import path from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { Chat, homeOf } from "../../session/homes.js";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { example, folderWith, linesOf, RECORDINGS, rolloutsIn } from "../../support/files.js";
import { idAt } from "../../support/rollout.js";

test("sessions that are named by a file, an id or a pipe stand side by side, in that order", async () => {
  const [before, after, third, piped] = [1, 300, 20, 4000].map((tokens, n) =>
    new Chat({ id: idAt(n, "abcd"[n]) }, n).say(tokens),
  );
  const folder = folderWith({ "before.jsonl": before, "after.jsonl": after });
  const names = [path.join(folder, "before.jsonl"), path.join(folder, "after.jsonl"), third.id, "-"];
  const options = { env: { CODEX_HOME: homeOf(third) }, stdin: [Buffer.from(String(piped))] };
  const { rows } = await json("sessions", ...names, options);
  expect(rows.map(({ usage }) => usage.total)).toEqual([1, 300, 20, 4000]);
  expect(await output("sessions", ...names.slice(0, 2))).toMatch(/before\.jsonl.*\n.*after\.jsonl/);
});

test("a session that is named twice, or is in a named folder too, counts once", async () => {
  const chat = new Chat().say(7);
  const folder = folderWith({ [chat.name]: chat });
  const file = path.join(folder, chat.name);
  const { stdout, stderr } = await inspect("sessions", file, file, folder, "--json");
  expect([JSON.parse(stdout).usage.total, unwrapped(stderr)]).toEqual([7, expect.stringContaining("counted once")]);
});

test("each turn's trace id is that of the spans with its tokens, a subagent's too", async () => {
  const { rows } = await json("sessions", example(""), "--by", "turn");
  const exported = {};
  for (const line of (await output("export", example(""), "--out", "-")).trim().split("\n")) {
    const spans = JSON.parse(line).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));
    for (const { traceId, attributes } of spans) {
      const input = attributes.find(({ key }) => key === "gen_ai.usage.input_tokens");
      if (input) exported[traceId] = (exported[traceId] ?? 0) + Number(input.value.intValue);
    }
  }
  const listed = {};
  for (const { traceId, usage } of rows) listed[traceId] = (listed[traceId] ?? 0) + usage.input;
  expect(listed).toEqual(exported);
  expect(rows.map(({ relation }) => relation)).toContain("subagent");
});

test("the costliest turn comes first, and its prompt leaves only with --content", async () => {
  const home = homeOf(new Chat().say(1, "Small.").say(50, "Large."));
  expect(await output("sessions", home, "--by", "turn")).toMatch(/ 2 .*Large\..*\n.* 1 .*Small\./);
  for (const format of ["json", "csv", "markdown"]) {
    const args = ["sessions", home, "--by", "turn", "--format", format];
    expect(await output(...args)).not.toContain("Large");
    expect(await output(...args, "--content")).toContain("Large");
  }
});

test.each(RECORDINGS.filter(({ name }) => /^0\.177.*(showcase|fork)$/.test(name)))(
  "$name: the CSV of requests is the provider's bill, in the order of time",
  async ({ folder, truth }) => {
    const rows = parse(await output("sessions", folder, "--by", "request", "--format", "csv"), { columns: true });
    const billed = truth.requests.filter(({ recorded }) => recorded);
    const listed = rows.filter(({ total }) => total);
    expect(listed.map(({ total }) => Number(total)).sort()).toEqual(billed.map(({ usage }) => usage.total).sort());
    const lines = rolloutsIn(folder).flatMap(linesOf);
    for (const { response_id, total } of listed)
      expect(lines.find((line) => line.includes(`"response_id":"${response_id}"`))).toContain(
        `"total_tokens":${total}`,
      );
    const times = rows.map(({ ended_at }) => ended_at);
    expect(times).toEqual(times.toSorted());
  },
);

import { expect, test } from "vitest";
import { Chat, homeOf, totalsByKey } from "../../session/homes.js";
import { exec, json, output } from "../../support/cli.js";
import { folderWith } from "../../support/files.js";
import { idAt, Rollout, spawnedBy } from "../../support/rollout.js";

// The root begins at 10:00 UTC on 2 March and goes on at 23:30. The fork is made a day after that.
const root = new Rollout()
  .chat([100, 10], [100, 10])
  .wait(13.5 * 3600)
  .chat([300, 30], [200, 20], { model: "gpt-5.5" });
const child = new Rollout(spawnedBy(root.id), 3).chat([50, 5], [50, 5]);
const fork = new Rollout({ forked_from_id: root.id, cwd: "/srv/blog", id: idAt(2 * 86_400, "f") }, 2 * 86_400)
  .copy(root.lines)
  .chat([700, 70], [400, 40]);
const files = {
  [`sessions/2026/03/02/${root.name}`]: root,
  [`sessions/2026/03/02/${child.name}`]: child,
  [`archived_sessions/${fork.name}`]: fork,
  "session_index.jsonl": `{"id":"${root.id}","thread_name":"Old"}\n{"id":"${root.id}","thread_name":"Cart discount"}\n`,
};
const home = folderWith(files);
const rows = async (...args) =>
  (await json("sessions", home, ...args)).rows.map(({ key, usage }) => [key, usage.total]);

test.each([
  [
    [],
    [
      [fork.id, 440],
      [root.id, 385],
    ],
  ],
  [
    ["--sort", "requests"],
    [
      [root.id, 385],
      [fork.id, 440],
    ],
  ],
  [
    ["--by", "day"],
    [
      ["2026-03-02", 385],
      ["2026-03-04", 440],
    ],
  ],
  [
    ["--by", "day", "--timezone", "Europe/Paris"],
    [
      ["2026-03-02", 165],
      ["2026-03-03", 220],
      ["2026-03-04", 440],
    ],
  ],
  [
    ["--by", "model"],
    [
      ["gpt-5.4", 605],
      ["gpt-5.5", 220],
    ],
  ],
  [
    ["--by", "project"],
    [
      ["/srv/blog", 440],
      ["/srv/shop", 385],
    ],
  ],
  [["--since", "2026-03-03", "--until", "2026-03-03", "--timezone", "Europe/Paris"], [[root.id, 220]]],
  [["--until", "2026-03-01"], []],
])("sessions %j", async (args, expected) => {
  expect(await rows(...args)).toEqual(expected);
});

test("a row has a title, an id that inspect accepts, and a mark where Codex's counter differs", async () => {
  const env = { CODEX_HOME: home };
  const [, first, second] = (await output("sessions", { env })).split("\n");
  expect([first, second]).toEqual([
    expect.stringMatching(/^0000000f\* .*Go on\./),
    expect.stringMatching(/^0000000a {2}.*Cart discount/),
  ]);
  expect((await json(first.slice(0, 8), { env })).usage.total).toBe(440);
});

test("a shortened list says what it left out", async () => {
  expect(await output("sessions", home, "--limit", "1")).toMatch(
    /^1 more .* 385\n.*Total .* 825\n\n1 of 2 rows are shown/m,
  );
  expect(await json("sessions", home, "--limit", "1")).toMatchObject({
    usage: { total: 825 },
    omitted: { rows: 1, usage: { total: 385 } },
  });
});

test.each([
  [["--by", "hour"], { "2026-03-02 10:00": 165, "2026-03-02 23:00": 220, "2026-03-04 10:00": 440 }],
  [["--by", "week", "--timezone", "Pacific/Pago_Pago"], { "2026-02-23": 165, "2026-03-02": 660 }],
  [["--by", "month"], { "2026-03": 825 }],
  [["--by", "version"], { "0.150.0": 825 }],
  [["--by", "model", "--since", "2026-03-02T10:00:07Z"], { "gpt-5.4": 495, "gpt-5.5": 220 }],
  [["--by", "day", "--cost", "--until", "2026-03-02T12:00Z"], { "2026-03-02": 165 }],
])("sessions %j", async (args, expected) => {
  expect(Object.fromEntries(await rows(...args))).toEqual(expected);
});

test("one repository's worktrees can be taken together, and folders that end alike are told apart", async () => {
  const places = [
    ["/home/dev/clients/acme/monorepo/packages/web/app", "git@github.com:acme/shop.git"],
    ["/home/dev/.codex/worktrees/5f2a/packages/web/app", "https://github.com/acme/shop"],
    ["/home/dev/clients/globex/monorepo/packages/web/app"],
  ];
  const folder = homeOf(
    ...places.map(([cwd, url], n) => new Chat({ cwd, git: { repository_url: url } }, n).say(4 >> n)),
  );
  expect(totalsByKey(await json("sessions", folder, "--by", "repository"))).toEqual({
    "github.com/acme/shop": 6,
    [places[2][0]]: 1,
  });
  expect(await output("sessions", folder, "--by", "project")).toMatch(/^…\/acme\/.*\n…\/5f2a\/.*\n…\/globex\//m);
});

test("says what period it covers", async () => {
  const args = ["sessions", home, "--since", "2026-03-04", "--timezone", "Europe/Paris"];
  expect(await output(...args)).toContain("Requests from 2026-03-04 00:00 (Europe/Paris).");
  expect(await json(...args)).toMatchObject({ since: "2026-03-03T23:00:00.000Z", until: null });
});

test("a home large enough for worker threads gives the same rows", async () => {
  const large = Array.from({ length: 12 }, (_, n) =>
    new Rollout({ id: idAt(n, "c") }, n)
      .turn()
      .call("c1")
      .result("c1", "x".repeat(9e6))
      .count([100, 10], [100, 10])
      .end(),
  );
  const { stdout } = await exec([
    "sessions",
    folderWith({ ...files, ...Object.fromEntries(large.map((one) => [`sessions/${one.name}`, one])) }),
    "--json",
    "--cost",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    usage: { total: 825 + 12 * 110 },
    cost: { unpricedTokens: 0 },
    rows: { length: 14 },
  });
});

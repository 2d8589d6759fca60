import { expect, test } from "vitest";
import { Chat, homeOf, totalsByKey } from "../../session/homes.js";
import { exec, inspect, json, output } from "../../support/cli.js";
import { fileWith, folderWith } from "../../support/files.js";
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
  const [first, second] = (await output("sessions", { env })).split("\n").slice(3);
  expect([first, second]).toEqual([
    expect.stringMatching(/^0000000f\* .*Go on\./),
    expect.stringMatching(/^0000000a {2}.*Cart discount/),
  ]);
  expect((await json(first.slice(0, 8), { env })).usage.total).toBe(440);
});

test("a guardian without its parent is called a guardian, since all of them begin with the same words", async () => {
  const guardian = new Rollout({ source: { subagent: { other: "guardian" } } })
    .turn()
    .answer()
    .count([90, 10], [90, 10])
    .end();
  expect((await json("sessions", fileWith(guardian), "--content")).rows[0].title).toBe("(guardian)");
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
  [["--by", "relation"], { root: 330, subagent: 55, fork: 440 }],
  [["--by", "day,model"], { "2026-03-02,gpt-5.4": 165, "2026-03-02,gpt-5.5": 220, "2026-03-04,gpt-5.4": 440 }],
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

test("effort, tier and trigger divide a session", async () => {
  const chat = new Chat().say(1).say(10, "Go on.", { effort: "high" });
  chat.event("thread_settings_applied", { thread_settings: { service_tier: "priority" } }).say(100);
  chat.event("task_started", { turn_id: "t", turn_attribution: { turn_trigger: "goal" } });
  const folder = homeOf(chat.answer().count([1111, 0], [1000, 0]));
  const by = async (keys) => totalsByKey(await json("sessions", folder, "--by", keys));
  expect(await by("effort")).toEqual({ medium: 1101, high: 10 });
  expect(await by("tier,trigger")).toEqual({ "none,user": 11, "priority,user": 100, "priority,goal": 1000 });
});

test("each key has a column and a name, and one day's rows go by size", async () => {
  const args = ["sessions", home, "--by", "day,model"];
  expect(await output(...args, "--format", "csv")).toMatch(/^day,model,.*\n2026-03-02,gpt-5.5,.*\n2026-03-02,gpt-5.4,/);
  expect((await json(...args)).rows[0].keys).toEqual({ day: "2026-03-02", model: "gpt-5.5" });
});

test.each(["day,", "days", "turn,model"])("--by %s is refused", async (by) => {
  expect((await inspect("sessions", home, "--by", by)).status).toBe(2);
});

test("the spellings of one Windows folder are one project, and two cases of a Linux folder are two", async () => {
  const windows = String.raw`C:\Work\shop c:\work\shop\ C:/Work/shop \\?\C:\Work\shop`.split(" ");
  const folder = homeOf(...[...windows, "/srv/Shop", "/srv/shop"].map((cwd, n) => new Chat({ cwd }, n).say(1)));
  for (const by of ["project", "repository"])
    expect(totalsByKey(await json("sessions", folder, "--by", by))).toEqual({
      [windows[0]]: 4,
      "/srv/Shop": 1,
      "/srv/shop": 1,
    });
});

test("a table by day ends at the latest day, and sums up the earlier ones", async () => {
  const folder = homeOf(...Array.from({ length: 40 }, (_, n) => new Chat({}, n * 86_400).say(1)));
  expect(await output("sessions", folder, "--by", "day")).toMatch(
    /^9 earlier .*\n2026-03-11 .*^2026-04-10 [^\n]*\nTotal/ms,
  );
});

test.each(["model", "day,model", "project,model", "session,day", "turn", "request"])(
  "--by %s --cost fits 80 columns, with its dollars whole",
  async (by) => {
    const chat = new Chat({ cwd: "/home/dev/clients/acme/monorepo/packages/web" });
    chat
      .say(2e9, "A prompt that goes on and on.", { model: "gpt-5.1-codex-max" })
      .say(1, "", { model: "private-model" });
    const text = await output("sessions", homeOf(chat), "--by", by, "--cost");
    expect(text).toMatch(/^Total .* \$2,500\.00\+$/m);
    expect(text.split("\n").filter((line) => line.length > 80)).toEqual([]);
  },
);

test("Markdown has the answer, a short table and a total, and no title", async () => {
  const text = await output("sessions", home, "--format", "markdown");
  expect(text).toMatch(/^825 tokens in 4 requests\.\n\n\| Session .*\| \*\*Total\*\* .*\*\*825\*\* \|$/ms);
  expect(text).not.toContain("Cart");
});

test.each(["hour", "day,effort", "trigger"])(
  "--by %s gives the same sums whether or not each request is priced",
  async (by) => {
    const chat = new Chat();
    for (let n = 1; n <= 30; n++) chat.wait(n ** 2 * 20).say(n, "Go on.", { effort: n % 7 ? "low" : "high" });
    const args = ["sessions", homeOf(chat.turn().answer().abort()), "--by", by];
    const sums = async (...more) => (await json(...args, ...more)).rows.map(({ cost, ...row }) => row);
    expect(await sums()).toEqual(await sums("--cost"));
  },
);

test("says what period it covers", async () => {
  const args = ["sessions", home, "--since", "2026-03-04", "--timezone", "Europe/Paris"];
  expect(await output(...args)).toContain("440 tokens in 1 request from 2026-03-04 00:00 (Europe/Paris).");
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

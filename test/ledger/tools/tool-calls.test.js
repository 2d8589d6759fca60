import { expect, test } from "vitest";
import { output } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { callsIn, ran, ToolTurn } from "./support.js";

const notStarted = (reason) => `exec_command failed for \`/bin/sh -c 'a\nb'\`: CreateProcess { message: "${reason}" }`;

test.each([
  [ran(0), "completed", null],
  [ran(0, "Process exited with code 2"), "failed", "exit code 2"],
  [`Command: sh -c '${"long\n".repeat(2000)}'\n${ran(0, "Process exited with code -1")}`, "failed", "exit code -1"],
  ['{"output":"","metadata":{"exit_code":1,"duration_seconds":0}}', "failed", "exit code 1"],
  [`${ran(0)}\nProcess exited with code 1\naborted by user`, "completed", null],
  ["The log says:\nExit code: 1\npatch rejected by user", "completed", null],
  ["Wall time: 0.7 seconds\naborted by user", "aborted", "aborted"],
  [notStarted('Rejected(\\"not allowed\\")'), "not-run", "rejected"],
  [notStarted("Codex(Sandbox(Denied { output"), "failed", "denied by the sandbox"],
  [notStarted("No such file or directory"), "not-run", "could not start"],
  ['execution error: Io(Custom { kind: Other, error: "no sandbox" })', "not-run", "could not start"],
  ["unable to locate image at `a.png`: not found", "not-run", "image not read"],
  ["apply_patch verification failed: no such lines", "not-run", "failed"],
  ["resources/list failed: unknown MCP server 'x'", "not-run", "failed"],
  ["write_stdin failed: stdin is closed", "failed", "failed"],
])("result %#: how the call went is the same with and without --content", async (text, outcome, error) => {
  const file = new ToolTurn().calls("c1").result("c1", text).finish();
  for (const args of [[], ["--content"]]) expect(await callsIn(file, ...args)).toMatchObject([{ outcome, error }]);
});

test("a call without a result has no outcome and no end, unless an event gives them", async () => {
  const turn = new ToolTurn()
    .at(2)
    .calls("c1")
    .calls("c2")
    .at(4)
    .event("exec_command_end", { call_id: "c2", exit_code: 3 });
  expect(await callsIn(fileWith(turn))).toMatchObject([
    { outcome: "unknown", ran: [2, null] },
    { outcome: "failed", error: "exit code 3", ran: [2, 4] },
  ]);
});

test("a script fails with a command inside it, whether an event or its own output says so", async () => {
  const completed = "Script completed\nWall time 0.3 seconds";
  const turn = new ToolTurn().runs("c1", "").event("exec_command_end", { call_id: "exec-1", exit_code: 2 });
  turn.prints("c1", completed, "").runs("c2", "").prints("c2", completed, '{"wall_time_seconds":0.2,"exit_code":1}');
  turn.runs("c3", "").prints("c3", completed, 'a file that holds "exit_code":1');
  expect((await callsIn(turn.finish())).map(({ error }) => error)).toEqual(["exit code 2", "exit code 1", null]);
});

test("a poll is labelled by the program that it polls", async () => {
  const turn = new ToolTurn().calls("c1", { cmd: "cd app && go test" });
  turn.result("c1", ran(1, "Process running with session ID 7"));
  turn.calls("c2", { session_id: 7 }, "write_stdin").calls("c3", { session_id: 8 }, "write_stdin");
  turn.runs("c4", 'await tools.exec_command({cmd: "gh run watch"})');
  turn.prints("c4", "Script running with cell ID 3\nWall time 10.0 seconds", '{"session_id":9}');
  turn.calls("c5", { cell_id: "3" }, "wait").runs("c6", "await tools.write_stdin({session_id: 9})");
  const commands = (await callsIn(turn.finish(), "--content")).map(({ command }) => command);
  expect(commands).toEqual(["go", "go", null, "gh", "gh", "write_stdin gh"]);
});

test("an MCP tool is shown with its server, however the version names that", async () => {
  const turn = new ToolTurn().calls("c1", {}, "search", { namespace: "mcp__github" });
  turn.calls("c2", {}, "search", { namespace: "mcp__linear__" }).calls("c3", {}, "mcp__docs__search");
  const file = turn.calls("c4", {}, "list_agents", { namespace: "collaboration" }).finish();
  expect(await output(file, "--turn", "1")).toMatch(
    /github\/search .*linear\/search .*mcp__docs__search .*list_agents /s,
  );
  expect((await callsIn(file))[0].namespace).toBe("mcp__github");
});

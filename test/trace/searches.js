import path from "node:path";
import { fileWith, folderWith, linesOf, ROOT } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

/** The rows of the table in docs/tracing.md. */
export const SEARCHES = linesOf(path.join(ROOT, "docs/tracing.md"))
  .filter((line) => line.includes("`{ "))
  .map((line) => line.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("`", "").replace("\\|", "|")))
  .map(([, question, tags, minDuration, traceQl]) => ({ question, tags, minDuration, traceQl }));

/** Sessions in which one turn answers each question. `answers` has that turn's name under `--name-turns`. */
export function searchable() {
  let made = 0;
  const session = (cwd = "/srv/blog") => new Rollout({ cwd }, 1000 * made++);
  const once = (rollout, input, rest) => rollout.answer().count([input, 1], [input, 1], rest).end();
  const call = (fields) =>
    session()
      .turn()
      .item("function_call", { name: "exec_command", call_id: "c1", arguments: "{}", ...fields });
  const ran = (code, seconds = 1) => `Wall time: ${seconds}.0000 seconds\nProcess exited with code ${code}\nOutput:\n`;
  const escalated = { arguments: JSON.stringify({ cmd: "make", sandbox_permissions: "require_escalated" }) };
  const npm = { arguments: JSON.stringify({ cmd: "npm test" }) };
  const after = (rollout, input, output) => rollout.count([input, 1], [input, 1]).result("c1", output).end();

  const [plain, noticed] = [once(session().turn(), 100), once(session().turn(), 106)];
  const rollouts = [
    plain,
    noticed,
    once(session("/srv/shop").turn(), 101),
    session("/srv/shop").begin().usageRecord("r1", [102, 1]).compacted().end(),
    session().begin().usageRecord("r1", [112, 1]).compacted().end(),
    session().chat([50_000, 1], [50_000, 1]).chat([100_100, 2], [50_100, 1], { model: "gpt-5.5" }),
    call(escalated).count([105, 1], [105, 1]).wait(600).result("c1", ran(0)).end(),
    call(escalated).count([115, 1], [115, 1]).wait(60).result("c1", ran(0)).end(),
    after(call(), 107, ran(1)),
    after(call(npm).wait(90), 110, ran(0, 90)),
    after(call(npm), 120, ran(0)),
    session()
      .turn()
      .answer()
      .count([111, 1], [111, 1])
      .end({ error: { codex_error_info: "usage_limit_exceeded" } }),
    after(call({ name: "search", namespace: "mcp__github" }), 108),
    once(session().turn(), 109, { rate_limits: { primary: { used_percent: 100, window_minutes: 300 } } }),
  ];
  const params = { threadId: noticed.id, turnId: noticed.turnId, model: "gpt-5.4", useCases: [], reasons: [] };
  const notice = { method: "model/safetyBuffering/updated", params, emittedAtMs: noticed.time - 3500 };
  const turn = (index, tokens) => `invoke_agent codex, turn ${index}, ${tokens} tokens`;
  return {
    folder: folderWith(Object.fromEntries(rollouts.map((rollout) => [rollout.name, rollout]))),
    capture: fileWith(`${JSON.stringify(notice)}\n`),
    sessionId: plain.id,
    answers: {
      "One session": turn(1, 101),
      "A project's compactions": turn(1, 103),
      "Cache misses": turn(2, "50,101"),
      "Misses of one cause": turn(2, "50,101"),
      "Long waits for a person": turn(1, 106),
      "Slow runs of a program": turn(1, 111),
      "Failed commands": turn(1, 108),
      "One MCP server's calls": turn(1, 109),
      Notices: turn(1, 107),
      "Turns that a limit ended": turn(1, 112),
      "Turns at the five-hour limit": turn(1, 110),
    },
  };
}

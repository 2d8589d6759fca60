import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually } from "../../support/cli.js";
import { EXAMPLE, EXAMPLE_CHILD, linesOf, recording, rolloutsIn } from "../../support/files.js";
import { byId, freePort } from "../../support/otlp.js";
import { exported, receiving } from "../../trace/exports.js";
import { scene } from "../scene.js";

const FILES = [
  EXAMPLE,
  EXAMPLE_CHILD,
  ...["0.177.3-subagent-v2-forked", "0.125.0-compact-local-manual", "0.177.3-guardian"].flatMap((name) =>
    rolloutsIn(recording(name)),
  ),
];

/** Every line of the files, in the order in which Codex wrote them. */
function writes() {
  const lines = FILES.flatMap((file) => {
    let time = "";
    return linesOf(file).map((line) => {
      time = [time, JSON.parse(line).timestamp].sort()[1];
      return { name: `sessions/${path.basename(file).replace(/\.gz$/, "")}`, line, time };
    });
  });
  return lines.sort((a, b) => a.time.localeCompare(b.time));
}

const STEPS = 24;
const step = fc.record({
  pauseMs: fc.noBias(fc.integer({ min: 0, max: 700 })),
  blow: fc.constantFrom("kill watch", "toggle receiver", "lose an answer", "none", "none"),
});

test.each([1, 2])("whatever is killed when, the receiver ends with one plain export's spans: seed %i", async (seed) => {
  const { env, append, launchWatch } = scene();
  const port = await freePort();
  const stored = [];
  let answersToLose = 0;
  // A receiver can keep a batch and die before it answers.
  const answer = (response, _n, _request, spans) => {
    stored.push(...spans);
    return answersToLose > 0 && answersToLose-- && response.destroy();
  };
  const startWatch = () => launchWatch("--no-attach", "--endpoint", `127.0.0.1:${port}`, "--timeout", "1");
  let [receiver, watcher] = [await receiving(answer, { port }), startWatch()];

  const lines = writes();
  const share = Math.ceil(lines.length / STEPS);
  for (const { pauseMs, blow } of fc.sample(step, { seed, numRuns: STEPS })) {
    for (const { name, line } of lines.splice(0, share)) append(name, `${line}\n`);
    await sleep(pauseMs);
    if (blow === "lose an answer") answersToLose = 1;
    if (blow === "toggle receiver")
      receiver = receiver ? await receiver.close().then(() => null) : await receiving(answer, { port });
    if (blow !== "kill watch") continue;
    watcher.child.kill("SIGKILL");
    await watcher.exited;
    watcher = startWatch();
  }
  receiver ??= await receiving(answer, { port });

  // A span that is sent twice must be the same both times, or it is not merged here.
  const distinct = () => byId([...new Map(stored.map((span) => [JSON.stringify(span), span])).values()]);
  const whole = byId(await exported(env.CODEX_HOME));
  await eventually(() => distinct().length).toBeGreaterThanOrEqual(whole.length);
  watcher.child.kill("SIGINT");
  await watcher.exited;
  expect(distinct()).toEqual(whole);
});

// Mixes named exports, periods, watchers, kills, outages and growth against one receiver and one state folder.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, exec } from "../../support/cli.js";
import { linesOf, RECORDINGS, rolloutsIn } from "../../support/files.js";
import { freePort, tokensOf } from "../../support/otlp.js";
import { exported, receiving } from "../../trace/exports.js";
import { scene } from "../scene.js";

const SESSIONS = [
  "0.177.3-showcase",
  "0.177.3-subagent-v2-forked",
  "0.177.3-guardian",
  "0.177.3-kill-resume",
  "0.125.0-compact-local-manual",
  "0.98.0-subagent-v1",
].map((name) => RECORDINGS.find((recording) => recording.name === name));

/** What the mock server billed for the requests that the rollouts record. */
const BILLED = SESSIONS.flatMap(({ truth }) => truth.requests.filter(({ recorded }) => recorded))
  .map(({ threadId, usage }) => `${threadId} ${usage.input + usage.output}`)
  .sort();

/** A session's lines in the order in which Codex wrote them, moved to the last hour so that no turn has rested. */
function writesOf({ folder }) {
  const files = rolloutsIn(folder);
  const shiftMs = Date.now() - 3_600_000 - Date.parse(JSON.parse(linesOf(files[0])[0]).timestamp);
  const moved = (line) =>
    line
      .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) + shiftMs).toISOString())
      .replace(/(?<="(?:started|completed)_at_ms":)\d+/g, (ms) => Number(ms) + shiftMs)
      .replace(/(?<="(?:started|completed)_at":)\d+/g, (seconds) => Math.floor(Number(seconds) + shiftMs / 1000));
  const lines = files.flatMap((file) => {
    let time = "";
    return linesOf(file).map((line) => {
      time = [time, JSON.parse(line).timestamp].sort()[1];
      return { name: `sessions/${path.basename(file).replace(/\.gz$/, "")}`, line: moved(line), time };
    });
  });
  return lines.sort((a, b) => a.time.localeCompare(b.time));
}

const STEPS = 24;
const GENTLE = ["period", "second watcher", "stop watcher", "outage", "none"];
const ROUGH = [...GENTLE, "named", "named", "kill watcher", "kill period", "lose an answer"];

async function play(seed, moves) {
  const { env, append, launchWatch, launchInspect } = scene();
  const port = await freePort();
  const target = ["--endpoint", `127.0.0.1:${port}`, "--timeout", "5"];
  const period = ["export", "--since", "2h", ...target];
  const stored = [];
  let [answersToLose, isDown] = [0, false];
  await receiving(
    (response, _n, _request, spans) => {
      if (isDown) return response.writeHead(404).end();
      stored.push(...spans);
      // A receiver can keep a batch and die before it answers.
      return answersToLose > 0 && answersToLose-- && response.destroy();
    },
    { port },
  );

  const watchers = [launchWatch(...target)];
  const running = [];
  async function end(program, signal) {
    await eventually(() => program.stderr).toContain("Watching");
    program.child.kill(signal);
    await program.exited;
  }
  const actions = {
    none() {},
    period: () => running.push(launchInspect(...period).exited),
    named: (pick) => {
      const files = fs.readdirSync(path.join(env.CODEX_HOME, "sessions")).filter((name) => name !== ".keep");
      running.push(exec(["export", path.join(env.CODEX_HOME, "sessions", files[pick % files.length]), ...target], env));
    },
    "second watcher": () => watchers.length < 2 && watchers.push(launchWatch(...target)),
    "stop watcher": () => watchers.length > 0 && end(watchers.shift(), "SIGINT"),
    "kill watcher": () => watchers.length > 0 && end(watchers.shift(), "SIGKILL"),
    "kill period": async (pick) => {
      const { child } = launchInspect(...period);
      await sleep(pick);
      child.kill("SIGKILL");
    },
    outage: () => {
      isDown = !isDown;
    },
    "lose an answer": () => {
      answersToLose = 1;
    },
  };

  const sessions = SESSIONS.map(writesOf).map((lines) => ({ lines, share: Math.ceil(lines.length / STEPS) }));
  const step = fc.record({
    pick: fc.noBias(fc.integer({ min: 0, max: 700 })),
    move: fc.noBias(fc.constantFrom(...moves)),
  });
  for (const { pick, move } of fc.sample(step, { seed, numRuns: STEPS })) {
    for (const { lines, share } of sessions)
      for (const { name, line } of lines.splice(0, share)) append(name, `${line}\n`);
    await actions[move](pick);
    await sleep(pick);
  }
  isDown = false;
  await Promise.all([...running, ...watchers.map((watcher) => end(watcher, "SIGINT"))]);
  expect(await exec(period, env)).toMatchObject({ status: 0 });
  return { stored, whole: await exported(env.CODEX_HOME) };
}

const idOf = ({ traceId, spanId }) => traceId + spanId;
const usageIn = (spans) =>
  spans
    .filter(tokensOf)
    .map((span) => `${span.attributes["gen_ai.conversation.id"]} ${tokensOf(span)}`)
    .sort();

test.each([1, 2, 3])(
  "whatever is killed when, each request's usage ends under exactly one id: seed %i",
  async (seed) => {
    const { stored, whole } = await play(seed, ROUGH);
    // Some backends keep the first copy of an id, and some the last.
    for (const copies of [stored, stored.toReversed()])
      expect(usageIn([...new Map(copies.map((span) => [idOf(span), span])).values()])).toEqual(BILLED);
    expect(stored.map(idOf)).toEqual(expect.arrayContaining(whole.map(idOf)));
  },
);

test.each([1, 2])("periods and watchers that are not killed send no span twice: seed %i", async (seed) => {
  const { stored, whole } = await play(seed, GENTLE);
  expect(usageIn(stored)).toEqual(BILLED);
  expect(stored.map(idOf).sort()).toEqual(whole.map(idOf).sort());
});

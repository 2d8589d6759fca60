import { json } from "../../support/cli.js";
import { folderWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

const inFolder = (...rollouts) => folderWith(Object.fromEntries(rollouts.map((rollout) => [rollout.name, rollout])));

/** The last thread's recorded tokens, and each figure as `{ value, step: tokens }`. */
export async function accounts(...rollouts) {
  const { threads, findings, sound } = await json("explain", inFolder(...rollouts));
  const thread = threads.find(({ id }) => id === rollouts.at(-1).id);
  const steps = (figure) => Object.fromEntries(figure.steps.map(({ code, tokens }) => [code, tokens]));
  const figures = thread.figures.map((figure) => [figure.name, { value: figure.value, ...steps(figure) }]);
  return { ...thread, ...Object.fromEntries(figures), sound, codes: findings.map(({ code }) => code) };
}

export const parent = () => new Rollout().chat([100, 10], [100, 10]).chat([300, 30], [200, 20]);
export const fork = (meta) => new Rollout({ forked_from_id: parent().id, ...meta }, 100);
export const withoutTurnIds = (lines) => lines.filter((line) => !line.includes('"task_'));

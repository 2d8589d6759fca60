// Builds large Codex homes from the project's own examples.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Rollout, START, spawnedBy } from "../support/rollout.js";

const EXAMPLES = fileURLToPath(new URL("../../examples/", import.meta.url));
const HOUR_MS = 3_600_000;

const read = (folder) =>
  fs
    .readdirSync(EXAMPLES + folder)
    .sort()
    .map((name) => fs.readFileSync(path.join(EXAMPLES, folder, name), "utf8"));
const [ROOT, CHILD] = read("session");
const [SMALL] = read("restart");

/** Makes a copy some hours earlier, with ids of its own. A version 7 id begins with its time. */
function earlier(text, hours) {
  const moveId = (_, high, low) =>
    (Number.parseInt(high + low, 16) - hours * HOUR_MS).toString(16).padStart(12, "0").replace(/.{8}/, "$&-");
  return text
    .replace(/\b([0-9a-f]{8})-([0-9a-f]{4})(?=-7[0-9a-f]{3}-)/g, moveId)
    .replace(/(?<=:)"(?:resp|call)_/g, `$&${hours}x`)
    .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) - hours * HOUR_MS).toISOString());
}

/** The example's tool outputs are tiny. In real files they are most of the bytes. */
const withRealOutputs = (text) =>
  text.replaceAll(
    '"text":"Script completed',
    `"text":"${"a line of a file that the agent read\\n".repeat(400)}Script completed`,
  );

function withImages(text) {
  const image = {
    type: "message",
    role: "user",
    content: [{ type: "input_image", image_url: `data:image/png;base64,${"QUJD".repeat(250_000)}` }],
  };
  return text.replace('"replacement_history":[', (start) => start + `${JSON.stringify(image)},`.repeat(40));
}

function create(home, text) {
  const { id, timestamp } = JSON.parse(text.slice(0, text.indexOf("\n"))).payload;
  const file = path.join(
    home,
    "sessions",
    ...timestamp.slice(0, 10).split("-"),
    `rollout-${timestamp.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`,
  );
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return { file, id };
}

/** One thread that runs the example's turns again and again, its counter going on. */
function long(home, text, copies) {
  const [header, ...lines] = text.trimEnd().split("\n");
  const final = JSON.parse(lines.findLast((line) => line.includes('"token_count"'))).payload.info.total_token_usage;
  const { file, id } = create(home, earlier(`${header}\n`, copies));
  for (let copy = 0; copy < copies; copy++) {
    const runOn = (total) =>
      total.replace(
        /"(\w+_tokens)":(\d+)/g,
        (_, field, tokens) => `"${field}":${Number(tokens) + copy * final[field]}`,
      );
    const body = earlier(`${lines.join("\n")}\n`, copies - copy).replace(/"total_token_usage":\{[^}]*/g, runOn);
    fs.appendFileSync(file, body.replace(/(?<="thread_id":")[^"]+/g, id));
  }
}

const copiesFor = (bytes, text) => Math.ceil(bytes / Buffer.byteLength(text));

/** ccusage leaves out a compaction that only a usage record holds, so without that record both read the same total. */
const comparable = (text) => text.replace(/.*"type":"token_usage_record".*\n(?=.*"type":"compacted")/, "");

export const SHAPES = {
  many(home, bytes) {
    const texts = [comparable(ROOT), CHILD].map(withRealOutputs);
    for (let copy = copiesFor(bytes, texts.join("")); copy > 0; copy--)
      for (const text of texts) create(home, earlier(text, copy));
  },
  long(home, bytes) {
    const text = withRealOutputs(comparable(ROOT));
    long(home, text, copiesFor(bytes, text));
  },
  images(home, bytes) {
    const text = withImages(withRealOutputs(comparable(ROOT)));
    long(home, text, copiesFor(bytes, text));
  },
};

/** The example has six turns, and 35 spans in its root thread. */
export const manyTurns = (home, turns) => long(home, ROOT, Math.ceil(turns / 6));

/** Gives the id of the oldest session, for which every other file might be a child. */
export function manySessions(home, sessions) {
  return Array.from({ length: sessions }, (_, copy) => create(home, earlier(SMALL, copy)).id).at(-1);
}

/** Sessions of one turn and one request each. */
export function tinySessions(home, sessions) {
  for (let n = 0; n < sessions; n++) create(home, String(new Rollout({}, n * 200).chat([5000, 20], [5000, 20])));
}

/** One thread, each of whose turns starts a subagent. Gives its file. */
export function manySubagents(home, subagents) {
  const root = new Rollout();
  for (let n = 1; n <= subagents; n++) {
    root.turn().call(`call_${n}`, "", "spawn_agent");
    const child = new Rollout(spawnedBy(root.id), (root.time - START) / 1000).chat([5000, 20], [5000, 20]);
    create(home, String(child));
    root.result(`call_${n}`, JSON.stringify({ agent_id: child.id }));
    root.count([n * 5000, n * 20], [5000, 20]).end();
  }
  return create(home, String(root)).file;
}

/** Of the benchmark's homes, the one named `many`, or else the first. */
export const homeOfManySessions = ({ homes }) => (homes.find(({ name }) => name.includes("many")) ?? homes[0]).large;

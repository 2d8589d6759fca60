#!/usr/bin/env node
// Records one scenario with one Codex binary. See docs/contributing.md.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { enterSandbox, insideSandbox, relaunchInSandbox } from "./sandbox.js";
import * as builtIn from "./scenarios/index.js";
import { Session, Unsupported } from "./session.js";
import { writeCase } from "./truth.js";

const USAGE = `usage: record.js --codex PATH --scenario NAME --seed N --out DIR [--scenarios FILE] [--older PATH]
       record.js --list [--scenarios FILE]`;
const TIME_LIMIT_MS = 90_000;
const text = { type: "string" };
const { values: args } = parseArgs({
  options: {
    codex: text,
    older: text,
    scenario: text,
    scenarios: text,
    seed: text,
    out: text,
    list: { type: "boolean" },
  },
});

function exit(code, message) {
  console.error(message);
  process.exit(code);
}

const { scenarios } = args.scenarios ? await import(pathToFileURL(path.resolve(args.scenarios))) : builtIn;
if (args.list) {
  console.log(Object.keys(scenarios).join("\n"));
  process.exit(0);
}
const scenario = scenarios[args.scenario];
if (!args.codex || !args.out || !scenario || !/^\d+$/.test(args.seed ?? "")) exit(2, USAGE);
if (!insideSandbox()) process.exit(relaunchInSandbox());

const { codex, older, out } = enterSandbox(args);
setTimeout(() => exit(1, "timed out"), TIME_LIMIT_MS);
try {
  const session = await Session.open({ codex, older, scenario, seed: `${args.scenario}/${args.seed}` });
  await scenario.run(session);
  await session.stop();
  writeCase(out, session, { scenario: args.scenario, description: scenario.description, seed: Number(args.seed) });
  for (const warning of session.ledger.warnings()) console.error(`warning: ${warning}`);
  process.exit(0);
} catch (error) {
  if (error instanceof Unsupported) exit(3, `unsupported: ${error.message}`);
  exit(1, error.stack);
}

// Writes docs/reference.md from the commands' own definitions and the tables of codes.
import { BILL_CAUSES, BILL_CODES, STEP_MEANINGS, WAY_MEANINGS } from "../../src/analysis/explain/codes.ts";
import { createProgram } from "../../src/cli/program.ts";
import { FINDING_KINDS } from "../../src/model/findings.ts";
import { groupBy } from "../../src/support/collections.ts";

const code = (text) => `\`${text}\``;
const table = (titles, rows) =>
  [titles, titles.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
const meanings = (title, codes) =>
  table(
    [title, "Means"],
    Object.entries(codes).map(([name, meaning]) => [code(name), meaning]),
  );

function commandsAndFlags() {
  const program = createProgram({}, () => {});
  const commands = [program, ...program.commands];
  const nameOf = (command) => (command === program ? "report" : command.name());
  const help = program.createHelp();
  const usages = commands.map((command) => [
    code(
      [
        "inspect",
        ...(command === program ? [] : [command.name()]),
        ...command.registeredArguments.map((one) =>
          one.required ? `<${one.name()}>` : `[${one.name()}${one.variadic ? "..." : ""}]`,
        ),
      ].join(" "),
    ),
    command === program ? "the report: what each turn used" : command.description(),
  ]);
  const all = commands.flatMap((command) =>
    help
      .visibleOptions(command)
      .filter(({ long }) => long !== "--help")
      .map((option) => ({ command, cells: [code(option.flags), help.optionDescription(option)] })),
  );
  const flags = [...groupBy(all, ({ cells }) => cells.join()).values()].map((uses) => [
    ...uses[0].cells,
    uses.map(({ command }) => nameOf(command)).join(", "),
  ]);
  return [
    table(["Command", "Says"], usages),
    table(
      ["Flag", "Does", "In"],
      flags.sort(([a], [b]) => a.localeCompare(b)),
    ),
  ];
}

export function reference() {
  const [commands, flags] = commandsAndFlags();
  const findings = Object.entries(FINDING_KINDS).map(([name, { severity, damage, meaning }]) => [
    code(name),
    damage ? "damage" : severity,
    meaning,
  ]);
  const causes = Object.entries(BILL_CAUSES).map(([name, { meaning, explained }]) => [
    code(name),
    meaning,
    explained ? "" : "yes",
  ]);
  return `# Reference

This page is generated from the program. Every command has \`--help\`, with examples. \`rollout-inspect\` is the same program, for
machines where the name \`inspect\` is taken.

${commands}

## Flags

If a value begins with \`--\`, join it to its flag with \`=\`.

${flags}

## Exit status

| Status | Means |
| --- | --- |
| 0 | Done, with or without findings |
| 1 | Could not do the job: an unreadable file, an ambiguous id, spans not delivered |
| 2 | Wrong usage |
| 3 | \`explain --check\` failed |

## Environment

| Variable | Does |
| --- | --- |
| \`CODEX_HOME\` | Codex's folder; by default \`~/.codex\` |
| \`INSPECT_STATE_DIR\`, \`INSPECT_CACHE_DIR\` | Move the [state folder](tracing.md#the-state-folder) and the [cache](input.md#the-cache) |
| \`OTEL_*\`, proxy variables | See [Backends](tracing.md#backends) |
| \`NO_COLOR\`, \`COLUMNS\` | Turn colour off; set the width in a pipe, by default 80 |
| \`INSPECT_DEBUG\` | Prints the stack trace of an internal error |

## Findings

A finding has a code, a file and line, and advice. Its message holds no text from the conversation and no path. Warnings go to
standard error, and damage is a warning that also fails \`explain --check\`. Notes stand only in \`explain\` and in JSON.

${table(["Code", "Is", "Means"], findings)}

## Figures and steps of \`explain\`

In CSV a row is one step, and a figure's \`tokens\` add up to its \`value\`.

${meanings("Figure", WAY_MEANINGS)}

${meanings("Step", STEP_MEANINGS)}

## Rows and steps of a bill

In CSV, \`total\` adds up to the bill, and \`recorded_total\` to the rollouts.

${meanings("Row", BILL_CODES)}

${table(["Cause", "Means", "Fails `--check`"], causes)}
`;
}

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Exit, Io } from "./io.ts";

/** Each flag is defined once, so it means the same in every command. */

export type Format = "table" | "json" | "csv" | "markdown";

export interface SessionFlags {
  with?: string[];
  captures: boolean;
  content?: boolean;
}

export interface FormatFlags {
  json?: boolean;
  format?: Format;
}

export interface CostFlags {
  cost?: boolean;
  prices?: string;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const wholeNumber =
  (least: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    return Number(text);
  };

export const flags = {
  with: () => new Option("--with <path>", "add a capture or a trace bundle (repeatable)").argParser(collect),
  noCaptures: () => new Option("--no-captures", "ignore the captures that `inspect watch` kept"),
  content: () => new Option("--content", "let prompts and outputs into JSON, CSV, Markdown, pages and spans"),
  json: () => new Option("--json", "print JSON"),
  format: () =>
    new Option("--format <format>", "how to print").choices(["table", "json", "csv", "markdown"]).conflicts("json"),
  turn: () => new Option("--turn <n>", "show one turn").argParser(wholeNumber(1)),
  limit: (rows: string) =>
    new Option("--limit <n>", `the most rows in a list, or 0 for all (default: ${rows})`).argParser(wholeNumber(0)),
  cost: () => new Option("--cost", "add the API-price equivalent"),
  prices: () =>
    new Option("--prices <file>", "a JSON price list that overrides the bundled one").implies({ cost: true }),
};

export function addOptions(command: Command, ...options: Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

export const formatOf = ({ json, format }: FormatFlags): Format => (json ? "json" : (format ?? "table"));

export const sessionOptions = (): Option[] => [flags.with(), flags.noCaptures()];
export const formatOptions = (): Option[] => [flags.json(), flags.format()];
export const costOptions = (): Option[] => [flags.cost(), flags.prices()];

export type Handler<Flags> = (io: Io, args: string[], flags: Flags) => Promise<Exit>;

/** Makes a command's action. Its code is loaded only when it runs, and with it OpenTelemetry, prices and charts. */
export type Action = <Flags>(load: () => Promise<{ run: Handler<Flags> }>) => (this: Command) => Promise<void>;

export const SESSION =
  "a rollout file, a thread id or a unique part of one, a folder, or - for standard input (default: the session written to last in $CODEX_HOME)";

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

import type { Layout } from "../../views/explain/blocks.ts";
import { type Io, screenOf } from "../io.ts";
import type { CostFlags, FormatFlags, SessionFlags } from "../options.ts";
import { type SelectorFlags, selectorOf } from "../selector.ts";

export interface ExplainFlags extends SessionFlags, SelectorFlags, FormatFlags, CostFlags {
  expect?: string;
  bill?: string[];
  check?: boolean;
  verbose?: boolean;
  limit?: number;
  cache: boolean;
}

export const forReading = (flags: ExplainFlags) => ({ ...flags, thorough: flags.check });

/** `--limit 0` is no limit, and neither is a limit that is not given to JSON. */
export const limitOf = ({ limit }: ExplainFlags, unlessGiven = 0): number =>
  (limit ?? unlessGiven) || Number.POSITIVE_INFINITY;

export function layoutOf(io: Io, flags: ExplainFlags): Layout {
  const verbose = flags.verbose ?? false;
  return { ...screenOf(io, io.stdout, selectorOf(flags).calendar), verbose, limit: limitOf(flags, verbose ? 50 : 10) };
}

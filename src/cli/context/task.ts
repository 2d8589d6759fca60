import {
  type FamilyContext,
  type SummaryOptions,
  summariseContext,
  threadNameOf,
} from "../../analysis/context/summary.ts";
import { familiesOf } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import { findingsOf } from "../../model/totals.ts";
import type { Task } from "../../session/task.ts";

export interface SessionContext {
  families: FamilyContext[];
  findings: Finding[];
}

export const CONTEXT_TASK: Task<"history" | "items", SummaryOptions, SessionContext> = {
  name: "context",
  needs: ["history", "items"],
  isCached: ({ texts, rows }) => !texts && rows > 0,
  cutsToPeriod: true,
  run: (session, options, period) => ({
    families: familiesOf(session.threads).map((family) => ({
      root: threadNameOf(family[0], options.texts),
      threads: family.map((thread) => summariseContext(thread, { period }, options)),
    })),
    findings: findingsOf(session),
  }),
};

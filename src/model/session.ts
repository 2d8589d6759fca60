import type { Bundle } from "./bundle.ts";
import type { Capture } from "./capture.ts";
import type { Finding } from "./findings.ts";
import type { Need } from "./needs.ts";
import type { Notice } from "./notice.ts";
import type { Thread } from "./thread.ts";

export interface Session<Needs extends Need = never> {
  /** The named thread first; every child after its parent. */
  threads: Thread<Needs>[];
  /** Those that belong to no one thread. */
  findings: Finding[];
  captures: Capture[];
  bundles: Bundle[];
  /** Notices that stand in no turn: Codex dropped them, or their turn is not in this session. */
  strayNotices: Notice[];
}

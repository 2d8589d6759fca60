// A scenario is { description, since?, before?, settings?, startsOnOlder?, run(session) }.
import { compaction } from "./compaction.js";
import { delegation } from "./delegation.js";
import { failures } from "./failures.js";
import { history } from "./history.js";
import { showcase } from "./showcase.js";
import { tools } from "./tools.js";
import { turns } from "./turns.js";
import { writers } from "./writers.js";

export const scenarios = {
  ...turns,
  ...compaction,
  ...failures,
  ...history,
  ...delegation,
  ...writers,
  ...tools,
  showcase,
};

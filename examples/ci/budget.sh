#!/usr/bin/env bash
# A CI step that fails if a Codex run used more tokens than its budget. It needs `inspect` and `jq`.
#
#   codex exec --json 'Fix the build' > run.jsonl
#   budget.sh run.jsonl 500000
set -euo pipefail
session=$1 budget=$2

report=$(inspect "$session" --json)
# GitHub shows this file on the job's page.
inspect "$session" --format markdown >> "${GITHUB_STEP_SUMMARY:-/dev/null}"

# A request without usage, or a warning such as a missing subagent, means that the true total may be higher.
jq -r '"Codex used \(if .unrecordedRequests > 0 or any(.findings[]; .severity == "warning") then "at least " else "" end)\(.usage.total) tokens."' <<< "$report"
if ! jq -e --argjson budget "$budget" '.usage.total <= $budget' <<< "$report" > /dev/null; then
  echo "That is above the budget of $budget." >&2
  exit 1
fi

// What Codex finds when it starts: its configuration, its environment and a small project.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CODEX_HOME, HOME, PROJECT, TRACES } from "./sandbox.js";

export const AUTO_COMPACT_LIMIT = 24_000;
const DUMMY_KEY = "dummy-key";
const INSTRUCTIONS = `${HOME}/instructions.md`;

const PROJECT_FILES = {
  "README.md": "# cart\n\nPrices a shopping cart. Run `sh test.sh`.\n",
  "src/cart.sh": "# total PRICE QUANTITY DISCOUNT_PERCENT, in cents\ntotal() {\n  echo $(( $1 * $2 - $3 ))\n}\n",
  "test.sh": `. ./src/cart.sh
check() { [ "$2" = "$3" ] && echo "ok   $1" || { echo "FAIL $1: want $3, got $2"; failed=1; }; }
check "no discount" "$(total 250 4 0)" 1000
check "ten percent" "$(total 250 4 10)" 900
exit \${failed:-0}
`,
};

export function writeProject() {
  for (const [name, content] of Object.entries(PROJECT_FILES)) {
    fs.mkdirSync(path.dirname(path.join(PROJECT, name)), { recursive: true });
    fs.writeFileSync(path.join(PROJECT, name), content);
  }
  const commit =
    'git init -qb main && git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm "Add cart"';
  execFileSync("sh", ["-c", commit], { cwd: PROJECT, env: { HOME, PATH: "/usr/bin:/bin" } });
}

/** Writes config.toml and returns the environment to start Codex with. Every URL is the mock's. */
export function configure(version, url, { provider = "mock", model, features = {}, autoCompact, trace, config }) {
  const settings = {
    model,
    model_provider: provider,
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
    check_for_update_on_startup: false,
    chatgpt_base_url: `${url}/backend-api`,
    openai_base_url: `${url}/v1`,
    experimental_realtime_ws_base_url: `${url}/v1`,
    [version.atLeast("0.98") ? "model_instructions_file" : "experimental_instructions_file"]: INSTRUCTIONS,
    compact_prompt: "Summarise the work so far for whoever continues it.",
    model_auto_compact_token_limit: autoCompact ? AUTO_COMPACT_LIMIT : undefined,
    "analytics.enabled": false,
    "feedback.enabled": false,
    "otel.metrics_exporter": "none",
    "skills.bundled.enabled": false,
    "model_providers.mock.name": "Mock",
    "model_providers.mock.base_url": `${url}/v1`,
    "model_providers.mock.wire_api": "responses",
    "model_providers.mock.env_key": "OPENAI_API_KEY",
    "model_providers.mock.request_max_retries": 2,
    "model_providers.mock.stream_max_retries": 2,
    ...config,
  };
  const flags = { plugins: false, apps: false, shell_snapshot: false, ...features };
  for (const [name, value] of Object.entries(flags)) settings[`features.${name}`] = value;
  const lines = Object.entries(settings).filter(([, value]) => value !== undefined);

  fs.writeFileSync(
    `${CODEX_HOME}/config.toml`,
    lines.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join(""),
  );
  fs.writeFileSync(`${CODEX_HOME}/auth.json`, JSON.stringify({ OPENAI_API_KEY: DUMMY_KEY }));
  fs.writeFileSync(INSTRUCTIONS, "You are a careful coding assistant. Keep answers short.\n");
  return {
    HOME,
    CODEX_HOME,
    PATH: "/usr/bin:/bin",
    SHELL: "/bin/bash",
    TZ: "UTC",
    OPENAI_API_KEY: DUMMY_KEY,
    ...(!version.atLeast("0.125") && { OPENAI_BASE_URL: `${url}/v1` }),
    ...(trace && { CODEX_ROLLOUT_TRACE_ROOT: TRACES }),
  };
}

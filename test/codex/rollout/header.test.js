import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readHeader } from "../../../src/codex/rollout/reader.ts";
import { fileWith } from "../../support/files.js";
import { BOTH_PATHS, event, record, zstd } from "../support.js";

const header = (fields, git) =>
  record("session_meta", { id: "t", ...fields, base_instructions: { text: "filler\n".repeat(9000) }, git });

describe.each(BOTH_PATHS)("%s", (_, read) => {
  const decoded = async (...args) => (await read([header(...args)]))[0].header;

  test("finds the repository behind the instructions, and leaves its password out", async () => {
    const git = { branch: "main", repository_url: "https://me:p@ss@example.com/shop.git" };
    expect((await decoded({ originator: "codex_exec", model_provider: "azure" }, git)).origin).toEqual({
      provider: "azure",
      localProvider: false,
      originator: "codex_exec",
      gitBranch: "main",
      gitRepository: "https://example.com/shop.git",
    });
  });

  test.each(["ollama", "lmstudio", "oss"])("knows %s for a local provider", async (model_provider) => {
    expect((await decoded({ model_provider })).origin.localProvider).toBe(true);
  });

  test.each([
    ["cli", "root"],
    [{ internal: "memory_consolidation" }, "root"],
    [{ internal: "guardian" }, "guardian"],
    [{ subagent: { other: "guardian" } }, "guardian"],
    [{ subagent: "review" }, "review"],
    [{ subagent: { thread_spawn: { parent_thread_id: "p" } } }, "subagent"],
  ])("takes the source %j for a %s", async (source, relation) => {
    expect((await decoded({ source })).relation).toBe(relation);
  });
});

describe("readHeader", () => {
  const text = `${header({}, { branch: "main" })}\n${event("task_started")}\n`;

  test.each([
    ["plain", text],
    ["gzip", gzipSync(text)],
    ["zstd", zstd(text)],
    ["damaged", `\0\0\n${text}`],
  ])("reads that of a %s file", async (_, content) => {
    expect(await readHeader(fileWith(content))).toMatchObject({ id: "t", origin: { gitBranch: "main" } });
  });

  test.each(["", event("task_started")])("gives null for %j", async (content) => {
    expect(await readHeader(fileWith(content))).toBeNull();
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeCompacted } from "../../../../src/codex/rollout/items/compacted.ts";
import { fingerprintOf, fingerprintOfBytes } from "../../../../src/codex/rollout/items/fingerprint.ts";
import { decodeItem, promptEvent, sizesOf } from "../../../../src/codex/rollout/items/items.ts";

const message = (role, ...texts) => ({
  type: "message",
  role,
  content: texts.map((text) => ({ type: "input_text", text })),
});
const kindsOf = (item) => sizesOf(item).map(({ category, name }) => (name ? `${category}: ${name}` : category));
const SHELL =
  "<user_shell_command>\n<command>\ngit status\n</command>\n<result>\nclean\n</result>\n</user_shell_command>";

describe("a message's parts", () => {
  test("are each sized and named", () => {
    const item = message(
      "user",
      "<recommended_plugins>x",
      `# AGENTS.md instructions for /srv\n${"word ".repeat(2000)}`,
      "<environment_context>",
    );
    expect(kindsOf(item)).toEqual([
      "instructions: recommended plugins",
      "environment: AGENTS.md",
      "environment: environment context",
    ]);
    expect(sizesOf(item).map(({ weight }) => Math.round(weight / 100))).toEqual([0, 20, 0]);
  });

  test("that the user typed are one, beside the image", () => {
    const item = message("user", "What is this?", '<image name=[Image #1] path="a.png">', "</image>", "And why?");
    item.content.push({ type: "input_image", image_url: "data:image/png;base64,AAAA" });
    expect(sizesOf(item)).toMatchObject([
      { category: "user", label: "What is this?\nAnd why?" },
      { category: "image" },
    ]);
  });

  test.each([
    ["user", message("user", "<div>Why is this red?</div>")],
    ["user", message("user", "<constructor> fails")],
    ["instructions", message("developer", "Be brief.")],
    ["instructions: permissions", message("developer", "<permissions instructions>\nAsk first.")],
    ["agent-message: subagent's answer", message("user", '<subagent_notification>\n{"status":"done"}')],
    ["agent-message: review's findings", message("user", "<user_action>\n<context>")],
    ["agent-message", message("assistant", '{"author":"/root/tester","content":"Done."}')],
    ["agent-message", { type: "agent_message", content: [{ text: "Payload:\n" }, { encrypted_content: "AAAA" }] }],
    ["tool-output: ! command", message("user", SHELL)],
    ["summary", message("user", "Another language model started to solve this problem and")],
  ])("can be %s", (kind, item) => {
    expect(kindsOf(item)).toEqual([kind]);
  });
});

test("a command that the user ran is given as it was typed", () => {
  const commandOf = (item) => decodeItem(item, { needs: ["history"], content: false }).shellCommand;
  expect(
    [message("user", SHELL), message("user", `Why ${SHELL}?`), message("assistant", SHELL)].map(commandOf),
  ).toEqual(["!git status", undefined, undefined]);
});

test.each([false, true])("a delegated prompt is taken out of its wrapper, with content: %s", (content) => {
  const text =
    "<codex_delegation>\n  <source_thread_id>1</source_thread_id>\n  <input>Fix &lt;a&gt; &amp;amp; b.</input>\n</codex_delegation>";
  expect(promptEvent(text, { needs: ["history"], content }).text).toBe("Fix <a> &amp; b.");
});

test("a prompt is cut to a title, unless it is wanted whole", () => {
  const lengthOf = (options) =>
    promptEvent("x".repeat(5000), { needs: ["history"], content: false, ...options }).text.length;
  expect([{}, { content: true }, { wholePrompts: true }].map(lengthOf)).toEqual([200, 2048, 5000]);
});

test("an installed history has a summary even where the file lacks it, unless it is a new window", () => {
  const decoded = (...history) => {
    const { newWindow, items } = decodeCompacted(
      { message: "", replacement_history: history },
      { needs: ["history", "items"] },
    );
    return [newWindow, items.map(({ category }) => category)];
  };
  const window = message("developer", "<context_window>\nWindow 2");
  expect(decoded(message("user", "Hello."))).toEqual([undefined, ["user", "summary"]]);
  expect(decoded(window, { type: "compaction", encrypted_content: "x" })).toEqual([
    undefined,
    ["instructions", "summary"],
  ]);
  expect(decoded(window)).toEqual([true, ["instructions"]]);
});

test("a fingerprint is the same from a text and from its JSON, which leaves more than ASCII to the text", () => {
  for (const odd of ["é", "\u001b"]) expect(fingerprintOfBytes(Buffer.from(JSON.stringify(odd)), 1, 9)).toBeNull();
  const text = fc.string({ unit: fc.constantFrom("sleep", ...'abuZ09 "\\\n'), maxLength: 1200, size: "max" });
  fc.assert(
    fc.property(text, (value) => {
      const bytes = Buffer.from(`${JSON.stringify(value)},"call_id":"call_a"}`);
      expect(fingerprintOfBytes(bytes, 1, bytes.length)).toBe(fingerprintOf(value));
    }),
  );
});

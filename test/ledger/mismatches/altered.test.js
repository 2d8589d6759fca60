// A `token_count` that was edited is reported, and never explained away.
import { expect, test } from "vitest";
import { inspect } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { accounts, parent } from "./accounts.js";

const clean = () => String(parent().chat([700, 70], [400, 40]));
test.each([
  ["the final total", '"input_tokens":700', '"input_tokens":701', '"total_tokens":770', '"total_tokens":771'],
  ["a total in the middle", '"input_tokens":300', '"input_tokens":301', '"total_tokens":330', '"total_tokens":331'],
  ["a last usage", '"input_tokens":200', '"input_tokens":201', '"total_tokens":220', '"total_tokens":221'],
  ["one part alone", '"input_tokens":200', '"input_tokens":201', "", ""],
  ["the sum alone", '"total_tokens":440', '"total_tokens":441', "", ""],
])("%s, altered, is unexplained and fails --check", async (_, from, to, andFrom, andTo) => {
  const { status, stdout } = await inspect(
    "explain",
    fileWith(clean().replace(from, to).replace(andFrom, andTo)),
    "--check",
  );
  expect(status).toBe(3);
  expect(stdout).toMatch(/unexplained.*warning\[counter-gap\]/s);
});

test("the clean file passes, and the size of a gap is given", async () => {
  expect((await inspect("explain", fileWith(clean()), "--check")).status).toBe(0);
  const { figures } = await accounts(parent().chat([1700, 70], [400, 40]));
  expect(figures[0]).toMatchObject({
    name: "final-total",
    steps: [],
    unexplained: 1000,
    breaks: [{ tokens: 1000, source: { line: 21 } }],
  });
});

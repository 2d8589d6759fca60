import { parser } from "@grafana/lezer-traceql";
import { expect, test } from "vitest";
import { exported } from "./exports.js";
import { SEARCHES, searchable } from "./searches.js";

const parse = (query) => parser.configure({ strict: true }).parse(query);

test("the TraceQL in the docs parses, and names only attributes that spans have", async () => {
  const { folder, capture } = searchable();
  const spans = await exported(folder, "--with", capture, "--tag-project");
  const known = new Set(spans.flatMap(({ attributes }) => Object.keys(attributes)));
  expect(SEARCHES.length).toBe(11);
  for (const { traceQl } of SEARCHES) {
    expect(() => parse(traceQl), traceQl).not.toThrow();
    for (const [, name] of traceQl.matchAll(/span\.([\w.]+)/g)) expect(known).toContain(name);
  }
  expect(() => parse("{ span.a = }")).toThrow();
});

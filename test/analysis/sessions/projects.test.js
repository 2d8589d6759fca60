import fc from "fast-check";
import { expect, test } from "vitest";
import { repositoryName, shortNames } from "../../../src/analysis/sessions/projects.ts";

test.each([
  "git@github.com:acme/shop.git",
  "github.com:acme/shop.git",
  "https://github.com/Acme/shop",
  "https://github.com/acme/shop.git/",
  "ssh://git@github.com:22/acme/shop.git",
])("%s is github.com/acme/shop", (remote) => {
  expect(repositoryName(remote)).toBe("github.com/acme/shop");
});

test("folders that end alike keep the part in which they differ", () => {
  const folders = ["/home/dev/acme/code/web/app", "/home/dev/globex/code/web/app", "/home/dev/own/notes/blog", "/srv"];
  expect(folders.map((folder) => shortNames(folders).get(folder))).toEqual([
    "…/acme/…/web/app",
    "…/globex/…/web/app",
    "…/notes/blog",
    "/srv",
  ]);
});

test("no two folders get the same name", () => {
  const folder = fc
    .array(fc.constantFrom("/alpha", "/beta", "\\gamma"), { maxLength: 6 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.uniqueArray(folder, { maxLength: 30, size: "max" }), (folders) => {
      expect(new Set(shortNames(folders).values()).size).toBe(folders.length);
    }),
    { numRuns: 300 },
  );
});

import { expect, test } from "vitest";
import { shellWord, withTilde } from "../../src/support/shell.ts";

test.each([
  ["linux", "/home/ada/a.jsonl", "/home/ada/a.jsonl"],
  ["linux", "Ada's shop", String.raw`'Ada'\''s shop'`],
  ["linux", "a\\b", "'a\\b'"],
  ["win32", "C:\\Users\\ada\\a.jsonl", "C:\\Users\\ada\\a.jsonl"],
  ["win32", "C:\\Ada's shop\\a.jsonl", `"C:\\Ada's shop\\a.jsonl"`],
  ["win32", "C:\\my shop\\", '"C:\\my shop\\\\"'],
  ["win32", "C:\\$Ada's", "'C:\\$Ada''s'"],
])("on %s, %s is typed as %s", (platform, word, typed) => {
  expect(shellWord(word, platform)).toBe(typed);
});

test.each([
  ["linux", "/home/ada", "~"],
  ["linux", "/home/ada/shop", "~/shop"],
  ["linux", "/home/adam", "/home/adam"],
  ["linux", "/home/Ada/shop", "/home/Ada/shop"],
  ["linux", "src/cart.sh", "src/cart.sh"],
  ["win32", "c:\\users\\ada\\Shop", "~\\Shop"],
  ["win32", "\\\\?\\C:\\Users\\Ada\\shop", "~\\shop"],
  ["win32", "D:\\Users\\Ada", "D:\\Users\\Ada"],
  ["win32", "C:\\Users\\Adam", "C:\\Users\\Adam"],
])("on %s, the folder %s is shown as %s", (platform, folder, shown) => {
  expect(withTilde(folder, platform === "win32" ? "C:\\Users\\Ada" : "/home/ada", platform)).toBe(shown);
});

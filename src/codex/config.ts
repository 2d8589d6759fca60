import fs from "node:fs";
import path from "node:path";
import { parse } from "smol-toml";
import { asObject } from "./json.ts";

/**
 * Gives the value that a home's `config.toml` has for a key such as `skills.include_instructions`. A file that is
 * missing, or that Codex would refuse, sets nothing.
 */
export function configOf(home: string): (key: string) => unknown {
  const file = path.join(home, "config.toml");
  try {
    const config = fs.statSync(file).isFile() ? parse(new TextDecoder().decode(fs.readFileSync(file))) : {};
    return (key) => key.split(".").reduce<unknown>((table, name) => asObject(table)[name], config);
  } catch {
    return () => undefined;
  }
}

// Starts the bundled command from the bytecode that the build left beside it. Parsing the bundle would take a third of
// a small report's time. Bytecode fits only the Node that made it, and any other Node parses the bundle as usual.
import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const BUNDLE = fileURLToPath(new URL("cli.cjs", import.meta.url));
const BYTECODE = `${BUNDLE}.${process.version}-${process.platform}-${process.arch}.bytecode`;

const compile = (cachedData?: Buffer): Script =>
  new Script(`(function (require, __filename) {${fs.readFileSync(BUNDLE, "utf8")}\n})`, {
    filename: BUNDLE,
    cachedData,
  });

export function launch(): void {
  const bytecode = fs.existsSync(BYTECODE) ? fs.readFileSync(BYTECODE) : undefined;
  compile(bytecode).runInThisContext()(createRequire(BUNDLE), BUNDLE);
}

/** For the build. V8 compiles every function only while `--no-lazy` is set, and saves its flags with the bytecode. */
export function saveBytecode(): void {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  const script = compile();
  setFlagsFromString("--lazy");
  fs.writeFileSync(BYTECODE, script.createCachedData());
}

// Builds dist/: the scanner, the zstd decoder, the command, the library and the page's script.
import { hash } from "node:crypto";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, outdir: "dist", bundle: true, logLevel: "warning" };
const forNode = { ...common, platform: "node", target: "node20.19" };

// The command is CommonJS, and these are published only as ES modules, so they are built into it.
const BUILT_IN = ["env-paths", "markdown-table", "sparkly"];
const { dependencies } = JSON.parse(fs.readFileSync(`${root}package.json`, "utf8"));

/** Compiling takes most of the build's time, so its output is kept for as long as its inputs stay the same. */
async function compiled(name, inputs, compile) {
  const contents = ["bin/build.js", "package.json", ...inputs].map((file) => fs.readFileSync(root + file));
  const [kept, output] = [`${root}.cache/${hash("sha1", Buffer.concat(contents))}-${name}`, `${root}dist/${name}`];
  if (fs.existsSync(kept)) return fs.copyFileSync(kept, output);
  await compile(output);
  fs.cpSync(output, kept);
}

const SCANNER = "src/codex/rollout/fast/scanner/";
const scannerSources = fs.readdirSync(root + SCANNER).map((file) => SCANNER + file);

const scanner = () =>
  compiled("scanner.wasm", scannerSources, async (output) => {
    const { main } = await import("assemblyscript/asc");
    const flags = "-O3 --enable simd --runtime stub --noAssert --use abort=".split(" ");
    const args = [`${SCANNER}scan.ts`, "--baseDir", root, "--outFile", output, ...flags];
    const { error } = await main(args, { stderr: process.stderr });
    if (error) throw error;
  });

// zstddec holds libzstd's decoder as base64. Its own wrapper neither streams in bounded memory nor reports corrupt data.
function zstd() {
  const folder = `${root}node_modules/zstddec`;
  const [, base64] = /"(AGFzbQ[^"]+)"/.exec(fs.readFileSync(`${folder}/dist/zstddec-stream.mjs`, "utf8"));
  const code = Buffer.from(base64, "base64");
  fs.writeFileSync(`${root}dist/zstd.wasm`, code);
  fs.copyFileSync(`${folder}/LICENSE`, `${root}dist/zstd.wasm.LICENSE`);
  return compiled("zstd.cjs", [], async (output) => {
    const { default: binaryen } = await import("assemblyscript/binaryen");
    const module = binaryen.readBinary(code);
    module.setFeatures(binaryen.Features.All);
    // Binaryen writes one instance, as an ES module. We need the function that makes one.
    const [, script] = /^import .*\n([\s\S]*)\nvar retasmFunc/.exec(module.emitAsmjs());
    fs.writeFileSync(output, `module.exports = (imports) => {${script}\nreturn asmFunc(imports);\n};\n`);
  });
}

// As one CommonJS file the command starts in half the time that ES modules take, and still runs each part lazily.
const command = () =>
  build({
    ...forNode,
    entryPoints: {
      cli: "src/cli/main.ts",
      worker: "src/cli/tasks.ts",
      observer: "src/watch/observer/worker.ts",
    },
    format: "cjs",
    // `require` loads a package sooner than `import()` does.
    supported: { "dynamic-import": false },
    // Node scans the whole file at every start. The names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    lineLimit: 200,
    external: Object.keys(dependencies).filter((name) => !BUILT_IN.includes(name)),
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: '"use strict";\nconst moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
  });

const library = () =>
  build({ ...forNode, entryPoints: ["src/index.ts"], packages: "external", format: "esm", splitting: true });

const page = () =>
  build({
    ...common,
    entryPoints: ["src/page/main.ts", "src/page/page.css"].map((file) => ({ in: file, out: "browser" })),
    target: "es2023",
    minify: true,
    banner: { js: `/*! Includes uPlot.\n${fs.readFileSync(`${root}node_modules/uplot/LICENSE`, "utf8")}*/` },
  });

fs.rmSync(`${root}dist`, { recursive: true, force: true });
fs.mkdirSync(`${root}dist`);
await Promise.all([scanner(), zstd(), command(), library(), page()]);

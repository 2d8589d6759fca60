// Builds dist/: the scanner, the zstd decoder, the command, the library and the page's script.
import { hash } from "node:crypto";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { bundle } from "lightningcss";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));
const dependencies = Object.keys(JSON.parse(fs.readFileSync(`${root}package.json`, "utf8")).dependencies);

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

const forNode = (packages) => ({
  cwd: root,
  platform: "node",
  transform: { target: "node20.19" },
  external: (name) => packages.some((one) => name === one || name.startsWith(`${one}/`)),
});

// The command is CommonJS, and these are published only as ES modules, so they are built into it.
const BUILT_IN = ["env-paths", "markdown-table", "sparkly"];

// As CommonJS the command starts in half the time that ES modules take. It is split, so that each run loads only its own parts.
const command = () =>
  build({
    ...forNode(dependencies.filter((name) => !BUILT_IN.includes(name))),
    input: { main: "src/cli/main.ts", worker: "src/cli/tasks.ts", observer: "src/watch/observer/worker.ts" },
    output: {
      dir: "dist/cli",
      format: "cjs",
      strict: true,
      // `require` loads a package sooner than `import()` does.
      dynamicImportInCjs: false,
      comments: false,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
    },
  });

const library = () => build({ ...forNode(dependencies), input: "src/index.ts", output: { dir: "dist" } });

function page() {
  const { code } = bundle({ filename: `${root}src/page/page.css`, minify: true });
  fs.writeFileSync(`${root}dist/browser.css`, code);
  const postBanner = `/*! Includes uPlot.\n${fs.readFileSync(`${root}node_modules/uplot/LICENSE`, "utf8")}*/`;
  return build({
    cwd: root,
    input: "src/page/main.ts",
    transform: { target: "es2023" },
    output: { file: "dist/browser.js", format: "iife", strict: true, minify: true, postBanner },
  });
}

fs.rmSync(`${root}dist`, { recursive: true, force: true });
fs.mkdirSync(`${root}dist`);
await Promise.all([scanner(), zstd(), command(), library(), page()]);

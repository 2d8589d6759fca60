// Builds dist/: the scanner, the zstd decoder, the command, the library and the page's script.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, outdir: "dist", bundle: true, logLevel: "warning" };
const forNode = { ...common, platform: "node", target: "node20.19" };

// The command is CommonJS, and these are published only as ES modules, so they are built into it.
const BUILT_IN = ["env-paths", "markdown-table", "sparkly"];
const { dependencies } = JSON.parse(fs.readFileSync(`${root}package.json`, "utf8"));

async function scanner() {
  const flags = "-O3 --enable simd --runtime stub --noAssert --use abort= --outFile dist/scanner.wasm".split(" ");
  const { error } = await asc.main(["src/codex/rollout/fast/scanner/scan.ts", "--baseDir", root, ...flags], {
    stderr: process.stderr,
  });
  if (error) throw error;
}

// zstddec holds libzstd's decoder as base64. Its own wrapper neither streams in bounded memory nor reports corrupt data.
function zstd() {
  const folder = `${root}node_modules/zstddec`;
  const [, code] = /"(AGFzbQ[^"]+)"/.exec(fs.readFileSync(`${folder}/dist/zstddec-stream.mjs`, "utf8"));
  fs.mkdirSync(`${root}dist`, { recursive: true });
  fs.writeFileSync(`${root}dist/zstd.wasm`, Buffer.from(code, "base64"));
  fs.copyFileSync(`${folder}/LICENSE`, `${root}dist/zstd.wasm.LICENSE`);
}

// As one CommonJS file the command starts in half the time that ES modules take, and still runs each part lazily.
const command = () =>
  build({
    ...forNode,
    entryPoints: {
      cli: "src/cli/main.ts",
      worker: "src/session/worker.ts",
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
await Promise.all([scanner(), zstd(), command(), library(), page()]);

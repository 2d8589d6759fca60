#!/usr/bin/env node
// An `import` of one of Node's modules would add a tenth to the time of a small report.
const { createRequire } = process.getBuiltinModule("node:module");

createRequire(import.meta.url)("../dist/cli/main.cjs");

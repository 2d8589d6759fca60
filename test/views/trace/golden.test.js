import { EXAMPLE, example } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

const withCapture = ["--with", example("app-server.jsonl")];

testGolden({
  trace: ["trace", EXAMPLE, ...withCapture, "--with", example("bundle")],
});

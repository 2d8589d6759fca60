import { EXAMPLE, example, recording } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

const withCapture = ["--with", example("app-server.jsonl")];

testGolden({
  report: [EXAMPLE],
  "report-wide": [EXAMPLE, "--cost", ...withCapture, { env: { COLUMNS: "140" } }],
  "report-marks": [recording("0.160.1-interrupt")],
  "report-markdown": [EXAMPLE, "--format", "markdown"],
  turn: [EXAMPLE, "--turn", "4", ...withCapture],
});

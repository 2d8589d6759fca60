import { EXAMPLE } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

testGolden({
  context: ["context", EXAMPLE, "--cost"],
  "context-verbose": ["context", EXAMPLE, "--verbose"],
  "context-markdown": ["context", EXAMPLE, "--format", "markdown"],
});

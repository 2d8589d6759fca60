import { EXAMPLE } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

testGolden({
  context: ["context", EXAMPLE, "--cost"],
});

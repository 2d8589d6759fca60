import { example } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

testGolden({
  sessions: ["sessions", example("")],
});

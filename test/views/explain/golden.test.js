import { EXAMPLE, example, rolloutsIn } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

testGolden({
  explain: ["explain", rolloutsIn(example("fork"))[1]],
  "explain-expect": ["explain", example("restart"), "--expect", "4.7K"],
  "explain-markdown": ["explain", EXAMPLE, "--format", "markdown"],
});

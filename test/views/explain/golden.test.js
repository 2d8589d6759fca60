import { EXAMPLE, example, rolloutsIn } from "../../support/files.js";
import { testGolden } from "../../support/golden.js";

testGolden({
  explain: ["explain", rolloutsIn(example("fork"))[1]],
  "explain-expect": ["explain", example("restart"), "--expect", "4.7K"],
  "explain-period": ["explain", example("fork"), "--since", "2026-12-25", "--until", "2026-12-25"],
  "explain-markdown": ["explain", EXAMPLE, "--format", "markdown"],
  "explain-bill": ["explain", example("session"), "--bill", example("bill.json"), "--verbose"],
});

import { expect, test } from "vitest";
import { schemasFromTypes } from "../support/schemas.js";

// `npm run test:long -- documents --update` writes the schemas again.
test("the schemas are those of the types", async () => {
  for (const [name, schema] of Object.entries(schemasFromTypes()))
    await expect(`${JSON.stringify(schema, null, 1)}\n`).toMatchFileSnapshot(`../../docs/schemas/${name}.json`);
});

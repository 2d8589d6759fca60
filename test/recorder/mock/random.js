// A seeded source of numbers and identifiers.
import { createHash } from "node:crypto";

export function seeded(seed) {
  let counter = 0;
  const next = () => createHash("sha512").update(`${seed}/${counter++}`).digest();
  return {
    int: (low, high) => low + (next().readUInt32BE() % (high - low + 1)),
    id: (prefix) => `${prefix}_${next().toString("hex", 0, 16)}`,
    blob: () => `gAAAAA${next().toString("base64url")}`,
  };
}

export function entryOf<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(values: Iterable<T>, keyOf: (value: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function maxBy<T>(values: Iterable<T>, rankOf: (value: T) => number): T | undefined {
  let best: T | undefined;
  for (const value of values) if (best === undefined || rankOf(value) > rankOf(best)) best = value;
  return best;
}

/** The largest of some amounts, or zero. Spreading a long list into `Math.max` overflows the stack. */
export function largest<T>(values: Iterable<T>, amountOf: (value: T) => number): number {
  let most = 0;
  for (const value of values) most = Math.max(most, amountOf(value));
  return most;
}

/** The smallest of some amounts, or infinity. */
export function smallest<T>(values: Iterable<T>, amountOf: (value: T) => number): number {
  let least = Number.POSITIVE_INFINITY;
  for (const value of values) least = Math.min(least, amountOf(value));
  return least;
}

/** The first index from 0 to `length` that passes a test, which all later ones must pass too. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** In values that are sorted by `keyOf`, the index of the last whose key is at most `limit`, or -1. */
export const lastIndexAtMost = <T>(sorted: readonly T[], keyOf: (value: T) => number, limit: number): number =>
  firstIndex(sorted.length, (index) => !(keyOf(sorted[index] as T) <= limit)) - 1;

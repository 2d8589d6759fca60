/** In values that are sorted by `keyOf`, the index of the last whose key is at most `limit`, or -1. */
export function lastIndexAtMost<T>(sorted: readonly T[], keyOf: (value: T) => number, limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(sorted[middle] as T) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

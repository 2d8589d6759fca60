/** The place of the first value that is not before a time, in a list that is in the order of time. */
export function firstFrom<T>(sorted: readonly T[], timeOf: (value: T) => number, time: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(sorted[middle] as T) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The values of such a list from one time to another, both included. Times are whole milliseconds. */
export const between = <T>(sorted: readonly T[], timeOf: (value: T) => number, from: number, to: number): T[] =>
  sorted.slice(firstFrom(sorted, timeOf, from), firstFrom(sorted, timeOf, to + 1));

/** Thousands separators by hand: the first use of `Intl` costs a quarter of a small report's time. */
export function grouped(value: number): string {
  const digits = String(Math.round(value));
  return digits.length <= 3 ? digits : digits.replace(/\B(?=(\d{3})+$)/g, ",");
}

export const signed = (value: number): string => (value > 0 ? `+${grouped(value)}` : grouped(value));

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

export function listed(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words.at(-1)}`;
}

/** The end of an id. The start of a version 7 id is a time, which neighbours share. */
export const shortId = (id: string): string => (id.length > 20 ? id.slice(-8) : id);

/** A rollout can come from another system, so either slash divides a path. */
export const lastPartOf = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

export type Child = Node | string | null;

/** Strings become text nodes, so nothing from a rollout is ever parsed as markup. An empty attribute is left out. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== "") node.setAttribute(name, value);
  for (const child of children) if (child !== null) node.append(child);
  return node;
}

/** A link to the screen that is shown would do nothing, so it stays plain text. */
export const link = (href: string | null, content: Child): HTMLElement =>
  element("a", { href: href === null || href === location.hash ? "" : href }, [content]);

/** Makes a click anywhere in a row a click on its link. With the focus on that link, the way back finds the row. */
export function leadingRow(row: HTMLElement): void {
  const anchor = row.querySelector<HTMLElement>("a[href]");
  if (!anchor) return;
  row.classList.add("leads");
  row.addEventListener("click", ({ target }) => {
    anchor.focus({ preventScroll: true });
    if (!anchor.contains(target as Node) && getSelection()?.isCollapsed !== false) anchor.click();
  });
}

export function button(children: readonly Child[], onClick: () => void, attributes = {}): HTMLElement {
  const node = element("button", { type: "button", ...attributes }, children);
  node.addEventListener("click", onClick);
  return node;
}

export const swatch = (colour: string): HTMLElement =>
  element("i", { class: "swatch", style: `background:var(--${colour})` });

/** A share of a whole as a CSS length. */
export const portion = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** Where an arrow, Page or Home key leads among `count` places, or null for any other key. */
export function moved(key: string, from: number, count: number, [back, forth]: [string, string]): number | null {
  const steps: Record<string, number> = { [back]: -1, [forth]: 1, PageUp: -10, PageDown: 10, Home: -count, End: count };
  const step = steps[key];
  return step === undefined ? null : clamp(from + step, 0, count - 1);
}

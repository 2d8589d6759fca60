// Keeps the user's place: how each screen was left, and which screens were opened from which.
import type { ChartState } from "./chart/chart.ts";
import type { PageRoute } from "./routes.ts";
import { data } from "./session.ts";
import type { TableStates } from "./table/table.ts";

/** How the user left a screen. The browser cannot restore this itself, since the screen is drawn anew. */
export interface ScreenState {
  scrollY: number;
  tables: TableStates;
  chart: ChartState;
  /** Which link had the focus, if it stands in no table's row. */
  link: number;
}

/** A page that is written again after its session went on has other rows, and starts afresh. */
const STORAGE_KEY = `${location.pathname} ${data.title} ${data.totals.requests}`;

/** A page in a sandboxed frame may not use storage. It then forgets its places when it is reloaded. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | null {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** By address. */
export const screenStates = new Map<string, ScreenState>(
  JSON.parse(withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? "[]"),
);

export function storeScreenStates(): void {
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify([...screenStates])));
}

/** A screen as the user came to it. */
export interface Visit extends PageRoute {
  /** The addresses of the screens that led here, one opened from the other. Escape returns to the last. */
  openers: string[];
  /** Whether the user comes back to it, and so expects it as it was left. */
  isReturn: boolean;
}

function arrival({ href, screen }: PageRoute, from: Visit | undefined): Pick<Visit, "openers" | "isReturn"> {
  if (!from) return { openers: [], isReturn: false };
  const { openers, screen: left } = from;
  if (href === left.previous || href === left.next) return { openers, isReturn: false };
  if (href === openers.at(-1)) return { openers: openers.slice(0, -1), isReturn: true };
  if (left.trail.some((step) => step.href === href))
    return { openers: openers.slice(0, Math.max(0, openers.lastIndexOf(href))), isReturn: true };
  const isTab = screen.trail.length === 0;
  return { openers: isTab ? [] : [...openers, from.href], isReturn: false };
}

/** Each entry of the browser's history holds its openers, so one that has them was seen before. */
export function visitOf(route: PageRoute, from: Visit | undefined): Visit {
  if (Array.isArray(history.state)) return { ...route, openers: history.state, isReturn: true };
  const visit = { ...route, ...arrival(route, from) };
  history.replaceState(visit.openers, "");
  return visit;
}

// The session that the page shows, and how its parts are named and addressed.
import {
  type ItemRow,
  type Lists,
  type PageData,
  type PageLine,
  type RequestRow,
  type SpanRow,
  type Stretch,
  type TurnRow,
  unpack,
} from "../views/page/data.ts";

type Indexed<Row> = Row & { index: number };

export type PageTurn = Indexed<TurnRow>;
export type PageRequest = Indexed<RequestRow>;
export type PageSpan = Indexed<SpanRow>;
export type PageItem = Indexed<ItemRow>;

const block = <Value>(id: string): Value => JSON.parse(document.getElementById(`${id}-block`)?.textContent ?? "{}");

export const data = block<PageData>("data");

/** A list is parsed when a screen first needs it. */
function list<Name extends keyof Lists>(name: Name): () => Indexed<Lists[Name]>[] {
  let rows: Indexed<Lists[Name]>[] | undefined;
  return () => {
    rows ??= unpack<Lists[Name]>(block(name));
    return rows;
  };
}

export const turns = list("turns");
export const requests = list("requests");
export const spans = list("spans");
export const items = list("items");

/** The row that another row names by its index. */
export function at<Row>(rows: readonly Row[], index: number): Row {
  const row = rows[index];
  if (row === undefined) throw new RangeError(`there is no row ${index}`);
  return row;
}

export const turnOf = ({ turn }: { turn: number }): PageTurn => at(turns(), turn);
export const requestNamedBy = ({ request }: { request: number }): PageRequest => at(requests(), request);

const suffixOf = ({ thread }: PageTurn): string => at(data.threads, thread).suffix;

/** `4`, or `4 of subagent 2`. */
export const fullTurnNumber = (turn: PageTurn): string => `${turn.number}${suffixOf(turn)}`;
export const fullRequestNumber = (request: PageRequest): string => request.number + suffixOf(turnOf(request));

/** `12`, or `12 of subagent 2`. */
export function lineNumber({ file, line }: PageLine): string {
  const { name, isMain } = at(data.files, file);
  return isMain ? String(line) : `${line} of ${name}`;
}

const threadPart = ({ thread }: PageTurn): string => (thread === 0 ? "" : `${thread}:`);

export const turnHref = (turn: PageTurn): string => `#turn/${threadPart(turn)}${turn.number}`;
export const requestHref = (request: PageRequest): string => `#request/${threadPart(turnOf(request))}${request.number}`;
export const callHref = ({ index }: PageSpan): string => `#call/${index}`;
export const categoryHref = (index: number): string => `#category/${index}`;
export const toolHref = (index: number): string => `#tool/${index}`;
export const itemHref = ({ index }: { index: number }): string => `#item/${index}`;

/** Null for a turn or a thread that made no request. */
export const stretchOf = ({ firstRequest, requests }: { firstRequest: number; requests: number }): Stretch | null =>
  requests === 0 ? null : [firstRequest, firstRequest + requests - 1];

export const only = (request: number): Stretch => [request, request];

export const lifeOf = ({ first, last }: PageItem): Stretch => (first < last ? [first, last] : [last, first]);

export const holds = ([first, last]: Stretch, [from, to]: Stretch): boolean => first <= from && to <= last;

const EVENT = "pointed";

/** Links the chart, the tables and the waterfall: what the pointer or the keyboard is on in one lights up in the others. */
export function point(stretch: Stretch | null): void {
  dispatchEvent(new CustomEvent(EVENT, { detail: stretch }));
}

export function onPoint(listener: (stretch: Stretch | null) => void): void {
  addEventListener(EVENT, (event) => listener((event as CustomEvent<Stretch | null>).detail));
}

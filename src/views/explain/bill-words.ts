// The wording of a bill's account, as plain text. It holds nothing of the bill but numbers and times.
import type { BillAccount, BillStep } from "../../analysis/bill/account.ts";
import { type ModelDollars, pricesAgree } from "../../analysis/bill/dollars.ts";
import type { RolloutRequest } from "../../analysis/bill/requests.ts";
import type { BillCause } from "../../analysis/explain/codes.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import type { BillKind } from "../../model/bill.ts";
import type { Period } from "../../model/period.ts";
import { sum } from "../../model/usage.ts";
import { entryOf, maxBy } from "../../support/collections.ts";
import { HOUR_MS } from "../../support/durations.ts";
import { grouped, listed, plural, shortId, signed } from "../../support/words.ts";
import { dollars, duration, percent } from "../kit/formats.ts";
import { requestsInWords } from "../kit/requests.ts";

/** All that the views of a bill show. */
export interface BillAnswer {
  account: BillAccount;
  /** Null if the bill has no dollars. */
  dollars: ModelDollars[] | null;
  calendar: Calendar;
  /** Whether the user chose some sessions, so that a row in none of them may be in another. */
  isSelection: boolean;
}

const BILL_NAMES: Record<BillKind, string> = {
  litellm: "LiteLLM's spend log",
  "codex-log": "Codex's OpenTelemetry log",
  "openai-usage": "OpenAI's usage export",
  openrouter: "OpenRouter's export",
};

/** "between 14:00 and 15:00 on 2026-03-02" */
function spanWords(calendar: Calendar, { from, to }: Period): string {
  const [first, last] = [calendar.minute(from), calendar.minute(to)];
  const [day, clock] = first.split(" ");
  if (first === last) return `at ${clock} on ${day}`;
  return calendar.day(to) === day ? `between ${clock} and ${last.slice(-5)} on ${day}` : `between ${first} and ${last}`;
}

const TURNS_LISTED = 4;

/** "in turns 3 and 5", or where that would be long, "in 12 turns of 7 threads". */
function turnsWords(requests: readonly RolloutRequest[], namesThread: boolean): string {
  const [thread, ...others] = new Set(requests.map(({ thread }) => thread.id));
  const turns = new Set(requests.map(({ thread, turn }) => `${thread.id} ${turn}`)).size;
  if (others.length > 0) return `in ${plural(turns, "turn")} of ${plural(others.length + 1, "thread")}`;
  const numbers = [...new Set(requests.map(({ turn }) => turn))].sort((a, b) => a - b).map(String);
  const which = turns > TURNS_LISTED ? plural(turns, "turn") : `${turns > 1 ? "turns" : "turn"} ${listed(numbers)}`;
  return `in ${which}${namesThread ? ` of thread ${shortId(thread ?? "")}` : ""}`;
}

/** When a step's rows are, and in a long time also the hour that has the most of them. */
function rowTimesWords({ account, calendar }: BillAnswer, step: BillStep): string {
  const isBuckets = account.bill.rowIs === "bucket";
  const hours = new Map<number, { at: number; tokens: number }>();
  let [from, to, widest] = [Number.POSITIVE_INFINITY, 0, 0];
  for (const index of step.rows) {
    const { localAt: at, endedAt, usage } = account.rowAt(index);
    const end = isBuckets ? (endedAt ?? at) : at;
    [from, to, widest] = [Math.min(from, at), Math.max(to, end), Math.max(widest, end - at)];
    entryOf(hours, Math.floor((at + calendar.offsetMs(at)) / HOUR_MS), () => ({ at, tokens: 0 })).tokens += usage.total;
  }
  const busiest = maxBy(hours.values(), ({ tokens }) => tokens);
  const span = spanWords(calendar, { from, to });
  if (isBuckets || !busiest || hours.size < 3) return span;
  return `${span}, with ${percent(busiest.tokens, step.usage.total)} in the busiest hour, from ${calendar.hour(busiest.at)}`;
}

function partsWords({ usage }: BillStep, { notGiven }: BillAccount): string {
  const parts = [
    ["input", "input"],
    ["cachedInput", "cached input"],
    ["cacheWriteInput", "cache writes"],
    ["output", "output"],
    ["reasoningOutput", "reasoning"],
  ] as const;
  const differing = parts.filter(([part]) => usage[part] !== 0 && !notGiven.some((one) => one === part));
  return differing.length > 0
    ? ` (${differing.map(([part, name]) => `${name} ${signed(usage[part])}`).join(", ")})`
    : "";
}

function codexWords(requests: readonly RolloutRequest[]): string {
  const [version, ...others] = new Set(requests.map(({ thread }) => /^\d+\.\d+/.exec(thread.codexVersion ?? "")?.[0]));
  return version && others.length === 0 ? `Codex ${version}` : "Codex";
}

export function stepWords(answer: BillAnswer, step: BillStep): string {
  const { account, isSelection } = answer;
  const { requests, ours } = step;
  const count = (one: string, many?: string) => plural(requests, one, many);
  const turns = () => turnsWords(ours, account.threadIds.size > 1);
  const times = () => rowTimesWords(answer, step);
  const buckets = plural(step.rows.length, "bucket");
  const unrecorded = ours.filter(({ usage }) => !usage);
  const estimate = account.bill.kind === "litellm" ? "; LiteLLM may log its own, far lower estimate for these" : "";
  const words: Record<BillCause, () => string> = {
    compaction: () => `${count("compaction")} that ${codexWords(ours)} did not record, ${turns()}`,
    "cut-short": () => `${count("request")} that a message cut short, ${turns()}${estimate}`,
    interrupted: () => `${count("interrupted request")}, ${turns()}${estimate}`,
    "no-usage": () => `${count("response")} that broke off or had no usage, ${turns()}`,
    unfinished: () => `${count("response")} in a turn that never ended, ${turns()}`,
    prewarm: () => `${count("prewarm")} of a connection, which Codex writes to no rollout`,
    "without-trace": () =>
      `${count("request")} under the id of a thread here, but not in its rollout, as from an ephemeral fork or a background job, ${times()}`,
    elsewhere: () => `${count("request")} in ${isSelection ? "none of these sessions" : "no rollout here"}, ${times()}`,
    "other-counts": () => `${count("request")} with other counts on the bill${partsWords(step, account)}, ${turns()}`,
    "bucket-unrecorded": () =>
      `${count("more request")} in ${buckets}, where the rollouts show ${grouped(unrecorded.length)} without usage, ${turnsWords(unrecorded, account.threadIds.size > 1)}`,
    "bucket-higher": () => {
      const more = requests > 0 ? count("more request") : "more tokens, though no more requests,";
      const some = unrecorded.length > 0 ? `; the rollouts show only ${grouped(unrecorded.length)} without usage` : "";
      return `${more} in ${buckets} than the rollouts record, ${times()}${some}`;
    },
    "bucket-lower": () => `fewer tokens in ${buckets} than the rollouts record, ${times()}`,
    "bucket-parts": () => `${buckets} with the recorded total in other parts${partsWords(step, account)}, ${times()}`,
    "other-provider": () => `${count("request")} to a provider that is not on the bill, ${turns()}`,
    "outside-bill": () => `${count("request")} before or after the time that the bill covers, ${turns()}`,
    unbilled: () => `${count("request")} that the bill lacks, ${turns()}`,
  };
  return words[step.cause]();
}

/** The answer in one sentence: what stands in bold, and the rest. */
export function billHeadline({ account }: BillAnswer): [string, string] {
  const { usage, recorded, steps, bill, matchedRows } = account;
  const more = usage.total - recorded.usage.total;
  const title = `${BILL_NAMES[bill.kind]} has ${grouped(usage.total)} tokens,`;
  if (steps.length === 0 && matchedRows > 0)
    return [
      title,
      `as the rollouts do. ${matchedRows > 1 ? `All ${plural(matchedRows, bill.rowIs)} match` : `Its one ${bill.rowIs} matches`}.`,
    ];
  const against = more === 0 ? "as many as" : `${grouped(Math.abs(more))} ${more > 0 ? "more" : "fewer"} than`;
  return [title, `${against} the rollouts record.`];
}

export const recordedWords = ({ account: { recorded, threadIds } }: BillAnswer): string =>
  `recorded in ${requestsInWords(recorded)} of ${plural(threadIds.size, "thread")}`;

export function billedWords({ account: { requests, matchedRows, rows, bill } }: BillAnswer): string {
  const matched =
    bill.rowIs === "bucket"
      ? `; ${grouped(matchedRows)} of ${plural(rows.length, "bucket")}`
      : `, of which ${grouped(matchedRows)}`;
  return `on the bill, in ${plural(requests, "request")}${matched} ${matchedRows === 1 || rows.length === 1 ? "matches" : "match"}`;
}

/** A gateway's dollars for one small request are less than a cent. */
const amount = (usd: number): string => (usd > 0 && usd < 1 ? `$${usd.toFixed(4)}` : dollars(usd));

function dollarSentences({ account, dollars: models }: BillAnswer): string[] {
  if (!models) return [];
  const priced = models.filter(({ listedUsd }) => listedUsd !== null);
  const differing = priced.filter((model) => !pricesAgree(model));
  const unpriced = models.filter(({ listedUsd }) => listedUsd === null);
  const name = ({ model }: ModelDollars) => model ?? "an unnamed model";
  const billed = (some: readonly ModelDollars[]) => amount(sum(some, ({ billedUsd }) => billedUsd));
  const prices = differing.map(
    (one) => `${billed([one])} on the bill and ${amount(one.listedUsd ?? 0)} here for ${name(one)}`,
  );
  const ofSteps = sum(account.steps, ({ usd }) => usd);
  const sentences = [
    `The bill comes to ${amount(account.usd)}${account.rowsWithoutUsd > 0 ? `, with no dollars for ${plural(account.rowsWithoutUsd, "row")}` : ""}.`,
    ofSteps > 0 && `${amount(ofSteps)} of it is for the rows of the steps above, where tokens differ.`,
    differing.length > 0 && `Prices differ: the matched requests cost ${prices.join("; ")}.`,
    priced.length > 0 &&
      differing.length === 0 &&
      `Prices agree: the matched requests cost ${billed(priced)} here too.`,
    unpriced.length > 0 && `${billed(unpriced)} is for ${listed(unpriced.map(name))}, with no price here to compare.`,
    differing.length + unpriced.length > 0 && "--prices FILE compares with your own rates.",
  ];
  return [sentences.filter(Boolean).join(" ")];
}

/** A clock that is less than this off is not worth a word. */
const NOTABLE_OFFSET_MS = 2000;

/** The dollars, and what the reader should know of how the two sides were compared. */
export function billRemarks(answer: BillAnswer): string[] {
  const { account, calendar } = answer;
  const { bill, period, offsetMs, ambiguousRows } = account;
  const zone = calendar.timeZone ?? "this machine's time zone";
  const isBuckets = bill.rowIs === "bucket";
  const facts = [
    Number.isFinite(period.from + period.to) && period.to > 0 && `Compared ${spanWords(calendar, period)} (${zone}).`,
    Math.abs(offsetMs) >= NOTABLE_OFFSET_MS &&
      `The bill's clock is about ${duration(Math.round(Math.abs(offsetMs) / 1000) * 1000)} ${offsetMs > 0 ? "ahead" : "behind"}, which was allowed for.`,
    bill.repeatedRows > 0 &&
      `${plural(bill.repeatedRows, "row stands", "rows stand")} in the files twice, and counted once.`,
    bill.emptyRows > 0 && `${plural(bill.emptyRows, "row has", "rows have")} no tokens, as failures do.`,
    ambiguousRows > 0 &&
      (isBuckets
        ? `A request lies on the edge between buckets with a gap, so the files cannot tell how the gap divides among ${plural(ambiguousRows, "bucket")}.`
        : `For ${plural(ambiguousRows, "row")} another answer fits as well, and the files cannot tell; --verbose marks ${ambiguousRows > 1 ? "them" : "it"}.`),
  ].filter(Boolean);
  return [...dollarSentences(answer), ...(facts.length > 0 ? [facts.join(" ")] : [])];
}

import { asObject, asTime, type JsonObject, parseObject } from "../codex/json.ts";
import { type BilledUsage, type BillSource, fingerprint, modelKey } from "../model/bill.ts";
import { InspectError } from "../support/errors.ts";

/** Null where a file does not show which of the two it uses. */
export type DecimalMark = "." | "," | null;

/** Spreadsheets group digits with the other mark, an apostrophe or one of several blanks. */
const NUMBERS = {
  ".": /^(\d{1,3}(?:[,'’\s]\d{2,3})*[,'’\s]\d{3}|\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ",": /^(\d{1,3}(?:[.'’\s]\d{3})+|\d*)(?:,(\d*))?(e[+-]?\d+)?$/i,
};

function numberWith(mark: "." | ",", text: string): number | null {
  const [, whole, decimals = "", exponent = ""] = NUMBERS[mark].exec(text) ?? [];
  if (whole === undefined || whole + decimals === "" || /^0\D/.test(whole)) return null;
  return Number(`0${whole.replace(/\D/g, "")}.${decimals}0${exponent}`);
}

/** The mark that a cell proves: `0,25` and `1234,5` do, and `1,250` does not. */
export function decimalMarkIn(text: string): DecimalMark {
  const [point, comma] = [numberWith(".", text), numberWith(",", text)];
  return (point === null) === (comma === null) ? null : point === null ? "," : ".";
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)([.,]\d+)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

/** How exports write that there is no value. */
const NOTHING = /^(?:|-|null|none)$/i;

/** One JSON object or CSV line of a bill. A value that cannot be read for certain is an error, and never a zero. */
export class RowFields {
  constructor(
    readonly values: JsonObject,
    readonly source: BillSource,
    private readonly decimalMark: DecimalMark = ".",
  ) {}

  has(name: string): boolean {
    return Object.hasOwn(this.values, name);
  }

  /** An object within this one, which a database export holds as JSON text. */
  within(name: string): RowFields {
    const value = this.values[name];
    return new RowFields(asObject(typeof value === "string" ? parseObject(value) : value), this.source);
  }

  text(name: string): string | null {
    const value = this.values[name];
    if (value === undefined || typeof value === "object") return null;
    const text = String(value).trim();
    return text.length <= 4 && NOTHING.test(text) ? null : text;
  }

  count(name: string): number | null {
    const value = this.values[name];
    if (Number.isSafeInteger(value) && Number(value) >= 0) return Number(value);
    const text = this.text(name);
    if (text === null) return null;
    if (/^\d{1,15}$/.test(text)) return Number(text);
    const [, decimals = "", exponent = 0] = /\d(?:[.,](\d+))?e\+?(\d+)$/i.exec(text) ?? [];
    if (decimals.length < Number(exponent))
      throw this.fault(name, "has lost digits to a spreadsheet; use the file as exported");
    return this.number(name, text, Number.isSafeInteger, "is no whole number from 0");
  }

  /** A row without usage, such as a failure, may leave both empty. Input alone may be given, as for embeddings. */
  inputAndOutput(inputName: string, outputName: string): { input: number; output: number } {
    const [input, output] = [this.count(inputName), this.count(outputName)];
    if (input === null && output) throw this.fault(inputName, "is missing");
    return { input: input ?? 0, output: output ?? 0 };
  }

  /** For a name that is there only if the bill gives that count. An empty cell is then zero. */
  countIfGiven(name: string): number | null {
    return this.has(name) ? (this.count(name) ?? 0) : null;
  }

  dollars(name: string): number | null {
    const value = this.values[name];
    if (typeof value === "number") return value;
    if (typeof value === "string" && /^\d+\.(?:\d\d?|\d{4,})$/.test(value)) return Number(value);
    const text = this.text(name)?.replace(/^(?:US)?\$\s*|\s*(?:\$|USD)$/, "");
    return text === undefined ? null : this.number(name, text, Number.isFinite, "is no amount of dollars");
  }

  /** An ISO time, in UTC unless it names an offset. Null for any other form, since 01/02 can be either of two days. */
  time(name: string): { at: number; roundingMs: number } | null {
    const [, day, clock, fraction, zone = "Z"] = ISO_TIME.exec(this.text(name) ?? "") ?? [];
    const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
    const at = asTime(`${day}T${clock}${fraction?.replace(",", ".") ?? ""}${offset}`);
    if (at === null) return null;
    return fraction ? { at, roundingMs: 0 } : wholeSecond(at);
  }

  /** The value is quoted only if it looks like a number or a time. Any other may be someone's name or key. */
  fault(name: string, problem: string): InspectError {
    const text = this.text(name);
    const value = text !== null && /^[\d\s.,:/'’()$€£%+ETZAPM-]{1,32}$/i.test(text) ? ` (${text})` : "";
    const { file, line, row } = this.source;
    const place = line > row ? `line ${line}` : `row ${row}`;
    return new InspectError(`cannot read ${file}, ${place}: ${name}${value} ${text === null ? "is missing" : problem}`);
  }

  private number(name: string, text: string, isValid: (value: number) => boolean, problem: string): number {
    const readings = ([".", ","] as const).flatMap((mark) => {
      const value = numberWith(mark, text);
      return value !== null && isValid(value) ? { mark, value } : [];
    });
    const [first, second] = readings;
    if (!first) throw this.fault(name, problem);
    if (!second || first.value === second.value) {
      // In a file with decimal points, 12.500 is a fraction and so no count, though it would be one in Germany.
      if (second || this.decimalMark === null || this.decimalMark === first.mark || decimalMarkIn(text))
        return first.value;
      throw this.fault(name, problem);
    }
    if (this.decimalMark) return (this.decimalMark === first.mark ? first : second).value;
    throw this.fault(name, `can be ${first.value} or ${second.value}; save the file without thousands separators`);
  }
}

/** A time that was cut to whole seconds stands for the middle of its second. */
export const wholeSecond = (at: number) => ({ at: at + 500, roundingMs: 500 });

/** A part that is left out is one that the bill does not give. */
export const billedUsage = (
  { input, output }: Pick<BilledUsage, "input" | "output">,
  { cachedInput = null, cacheWriteInput = null, reasoningOutput = null }: Partial<BilledUsage>,
): BilledUsage => ({ input, cachedInput, cacheWriteInput, output, reasoningOutput, total: input + output });

/** What is kept of an id. */
export const idIn = (text: string | null): number | null => (text === null ? null : fingerprint(text));

export const modelIn = (text: string | null): string | null => text && modelKey(text);

// The places in the row of numbers that the scanner writes for each line. AssemblyScript and TypeScript both read this.

export const END = 0;
export const KIND = 1;
export const TIME = 2;
export const CALL_NAME = 3;
export const IS_ANSWER = 3;
export const WINDOW = 3;
export const ORDINAL = 3;
export const STARTED_AT = 4;
/** Six numbers each, in the order of `Usage`. */
export const LAST_USAGE = 4;
export const TOTAL_USAGE = 10;
/** Two numbers each, the addresses of a text's start and end, on lines that have no total. */
export const THREAD_ID = 10;
export const TURN_ID = 12;
export const RESPONSE_ID = 14;
export const MODEL = 16;
export const MODE = 14;
/** The same for the fields of a `token_count` that follow `info`, and a number that changes whenever their bytes do. */
export const LIMITS = 16;
export const LIMITS_SERIAL = 18;
/** The address behind the `type` of an event or item. */
export const AFTER_TYPE = 19;
export const ROW_LENGTH = 20;

/** The kind of a line that has to be parsed in full. */
export const UNUSUAL = 0;

export const MOST_ROWS = 512;

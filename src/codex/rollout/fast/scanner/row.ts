// The places in the row of numbers that the scanner writes for each line. AssemblyScript and TypeScript both read this.

/** Where the line ends, counted from the start of the input. */
export const END = 0;
/** A hash of the record's full type, such as `event_msg/token_count`, or `UNUSUAL`. Only then is the rest filled in. */
export const KIND = 1;
export const TIME = 2;
export const ORDINAL = 3;
/** How many keys that end in "tokens" stand outside of the usage that the scanner read. */
export const STRAY_TOKEN_KEYS = 4;
/** The address behind the `type` of an event or item. */
export const AFTER_TYPE = 5;

// These belong to different types of record, so they share a place.
export const CALL_NAME = 6;
export const IS_ANSWER = 6;
export const WINDOW = 6;
export const STARTED_AT = 6;

// Six numbers each, in the order of `Usage`.
export const LAST_USAGE = 7;
export const TOTAL_USAGE = 13;

// Three numbers each: the addresses of a text's start and end, and a serial number that changes when the text does.
// The start is 0 if the record has no such text.
export const FIRST_TEXT = 19;
/** The fields of a `token_count` that follow `info`. */
export const LIMITS = 19;
export const THREAD_ID = 22;
export const TURN_ID = 25;
export const RESPONSE_ID = 28;
export const MODEL = 31;
export const MODE = 34;

export const ROW_LENGTH = 37;

/** The kind of a line that has to be parsed in full. */
export const UNUSUAL = 0;

export const MOST_ROWS = 128;

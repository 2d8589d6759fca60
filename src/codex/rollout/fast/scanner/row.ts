// The places in the row of numbers that the scanner writes for each line. AssemblyScript and TypeScript both read this.

/** Where the line ends, counted from the start of the input. */
export const END = 0;
/** A hash of the record's full type, such as `event_msg/token_count`, or `UNUSUAL`. Only then is the rest filled in. */
export const KIND = 1;
export const TIME = 2;
export const ORDINAL = 3;
/** How many keys that end in "tokens" stand outside of the usage that the scanner read. */
export const STRAY_TOKEN_KEYS = 4;
/** The address behind the `type` of an event or item. In another record, that behind the turn's ids. */
export const AFTER_TYPE = 5;
/** The address of the value that a call, a result or a message is about, or 0. */
export const BODY = 6;

// These belong to different types of record, so they share a place.
export const CALL_NAME = 7;
export const IS_ANSWER = 7;
export const WINDOW = 7;
export const STARTED_AT = 7;
export const ENDED_WELL = 7;

// Six numbers each, in the order of `Usage`.
export const LAST_USAGE = 8;
export const TOTAL_USAGE = 14;

// Three numbers each: `used_percent`, `window_minutes` and `resets_at`. The first is -1 if the window is null.
export const PRIMARY = 20;
export const SECONDARY = 23;

// Three numbers each: the addresses of a text's start and end, and a serial number that changes when the text does.
// The start is 0 if the record has no such text.
export const FIRST_TEXT = 26;
/** The fields of a `token_count` that follow `info`. */
export const LIMITS = 26;
/** What stands there before and after the two windows, if those could be read. */
export const BEFORE_WINDOWS = 29;
export const AFTER_WINDOWS = 32;
export const THREAD_ID = 35;
export const TURN_ID = 38;
export const RESPONSE_ID = 41;
export const MODEL = 44;
export const MODE = 47;

export const ROW_LENGTH = 50;

/** The kind of a line that has to be parsed in full. */
export const UNUSUAL = 0;

export const MOST_ROWS = 64;

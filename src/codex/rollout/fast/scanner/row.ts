// The places in the row of 32-bit numbers that the scanner writes for each line. AssemblyScript and TypeScript both read
// this. A double takes two places, and begins at an even one.

/** The address of the line's LF. */
export const END = 0;
/** How many places the row takes: `SHORT_ROW`, or `LONG_ROW` if it holds a text. */
export const LENGTH = 1;
/** A hash of the record's full type, such as `event_msg/token_count`, or `UNUSUAL`. Only then is the rest filled in. */
export const KIND = 2;
/** How many keys that end in "tokens" stand outside of the usage that the scanner read. */
export const STRAY_TOKEN_KEYS = 3;
/** A double. */
export const TIME = 4;
/** The address behind the `type` of an event or item. In another record, that behind the turn's ids. */
export const AFTER_TYPE = 6;
/** The address of the value that a call, a result or a message is about, or 0. */
export const BODY = 7;
/** The first four bytes of that value, which answer most questions about it without a look at the line. */
export const BODY_HEAD = 8;

// These belong to different types of record, so they share a place.
export const CALL_NAME = 9;
export const IS_ANSWER = 9;
/** For a `token_count`. It is -1 if `info` is null, and nothing more has been read. */
export const WINDOW = 9;

export const SHORT_ROW = 10;

// Six doubles each, in the order of `Usage`.
export const LAST_USAGE = 10;
export const TOTAL_USAGE = 22;

// Three doubles each: `used_percent`, `window_minutes` and `resets_at`. The first is -1 if the window is null.
export const PRIMARY = 34;
export const SECONDARY = 40;

// Three numbers each: the addresses of a text's start and end, and a serial number that changes when the text does.
// The start is 0 if the record has no such text.
export const FIRST_TEXT = 46;
/** The fields of a `token_count` that follow `info`. */
export const LIMITS = 46;
/** What stands there before and after the two windows, if those could be read. */
export const BEFORE_WINDOWS = 49;
export const AFTER_WINDOWS = 52;

export const LONG_ROW = 56;

/** The kind of a line that has to be parsed in full. */
export const UNUSUAL = 0;

/** The places that the rows of one batch can take. */
export const MOST_PLACES = 8192;

/** Of all the input of one load together, and again of what its aliases expand to. */
export const MAX_BYTES = 64 * 2 ** 20;
export const MAX_DEPTH = 200;
/** What each value counts towards `MAX_BYTES` in a document that has aliases, beside its text. */
export const BYTES_PER_VALUE = 32;

export const TOO_LARGE = `the input is larger than the limit of ${MAX_BYTES / 2 ** 20} MiB`;
export const TOO_DEEP = `values are nested deeper than the limit of ${MAX_DEPTH} levels`;
export const TOO_MANY_ALIASES = `aliases expand to more than the limit of ${MAX_BYTES / 2 ** 20} MiB`;

import { MAX_COLLECTIONS, MAX_DEPTH } from './limits';

/** The text of one document. */
export interface Piece {
  readonly text: string;
  /** Where it starts in its file. */
  readonly start: number;
  /** Its value, where it is JSON that needs no closer look. */
  readonly json?: { readonly value: unknown; readonly collections: number };
}

// Like kubectl, this goes by lines and knows nothing of YAML. A byte-order mark is left where files were joined.
const SEPARATOR = /(?:^|\n)\ufeff?---[ \t]*(?:#[^\n]*)?(?=\r?\n|$)/g;
const SAFE_DIGITS = 15;

/** Where the brackets at the start of a text close, if they do so within the limits. */
function scanJson(text: string): { end: number; collections: number; mayRound: boolean } | undefined {
  let [depth, collections, digits, mayRound] = [0, 0, 0, false];
  for (let at = 0; at < text.length && depth < MAX_DEPTH && collections <= MAX_COLLECTIONS; at++) {
    const char = text.charAt(at);
    mayRound ||= digits > SAFE_DIGITS || (digits > 0 && (char === 'e' || char === 'E'));
    digits = (char >= '0' && char <= '9') || char === '.' ? digits + 1 : 0;
    if (char === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    } else if (char === '{' || char === '[') {
      depth++;
      collections++;
    } else if ((char === '}' || char === ']') && --depth === 0) return { end: at + 1, collections, mayRound };
  }
  return undefined;
}

/** The JSON object at the start of a text, if that is what stands there. The YAML parser explains whatever is not. */
function leadingJson(rest: string, start: number): Piece | undefined {
  const scanned = /^\s*\{\s*"/.test(rest) && scanJson(rest);
  if (!scanned) return undefined;
  const text = rest.slice(0, scanned.end);
  try {
    const json = { value: JSON.parse(text.trimStart()), collections: scanned.collections };
    return scanned.mayRound ? { text, start } : { text, start, json };
  } catch {
    return undefined;
  }
}

function* splitJson(text: string, start: number, end: number): Generator<Piece> {
  for (let at = start; at < end;) {
    const rest = text.slice(at, end);
    const piece = leadingJson(rest, at) ?? { text: rest, start: at };
    if (/\S/.test(piece.text)) yield piece;
    at += piece.text.length;
  }
}

/** A file's documents: what lies between lines of `---`, and JSON objects that follow one another. */
export function* splitDocuments(text: string): Generator<Piece> {
  let start = 0;
  for (const { 0: separator, index } of text.matchAll(SEPARATOR)) {
    yield* splitJson(text, start, index + separator.indexOf('\n') + 1);
    start = text.indexOf('\n', index + separator.length) + 1 || text.length;
  }
  yield* splitJson(text, start, text.length);
}

import { MAX_DEPTH } from './limits';

/** The text of one document. */
export interface Piece {
  readonly text: string;
  /** Where it starts in its file. */
  readonly start: number;
  /** Its value, where it is JSON that needs no closer look. */
  readonly json?: unknown;
}

// Like kubectl, this goes by lines and knows nothing of YAML. A byte-order mark is left where files were joined.
const SEPARATOR = /(?:^|\n)\ufeff?---[ \t]*(?:#[^\n]*)?(?=\r?\n|$)/g;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|([{[])|([}\]])|([\d.]{16}|\d[eE][-+]?\d{3})/g;

/** The JSON object at the start of a text, if that is what stands there. */
function leadingJson(text: string, start: number): Piece | undefined {
  if (!/^\s*\{\s*"/.test(text)) return undefined;
  let depth = 0;
  let mayRound = false;
  for (const { 1: opens, 2: closes, 3: longNumber, index } of text.matchAll(JSON_TOKEN)) {
    mayRound ||= longNumber !== undefined;
    if (opens && ++depth >= MAX_DEPTH) return undefined;
    if (closes && --depth === 0) {
      const piece = { text: text.slice(0, index + 1), start };
      try {
        const json: unknown = JSON.parse(piece.text.trimStart());
        return mayRound ? piece : { ...piece, json };
      } catch {
        return undefined;
      }
    }
  }
  return undefined;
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

import type { Manifest } from '../model/bundle';
import { Problems } from '../model/problems';
import { lineAt } from '../model/text';
import type { ValuePath } from '../model/yaml-source';
import { expand, Fault } from './expand';
import { MAX_BYTES, TOO_LARGE } from './limits';
import { objectsIn } from './objects';
import { splitDocuments, type Piece } from './split';
import { parseYaml, yamlLines } from './yaml';

/** Gives `file:line` for a line, counted from 0, of one document. */
type PlaceOfLine = (line: number) => string;

/** Reads the texts of one load, which share the limits and one list of problems. */
export class ManifestParser {
  readonly problems = new Problems();
  private bytesLeft = MAX_BYTES;
  private readonly expansion = { bytes: MAX_BYTES };

  /** Counts input towards the limit on size. */
  admit(bytes: number, fileName: string): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) this.problems.stop(`${fileName}: ${TOO_LARGE}`);
  }

  parse(text: string, fileName: string): Manifest[] {
    const manifests: Manifest[] = [];
    let counted = { start: 0, line: 1 };
    for (const piece of splitDocuments(text)) {
      const { start } = piece;
      const line = counted.line + lineAt(text.slice(counted.start), start - counted.start) - 1;
      counted = { start, line };
      for (const manifest of this.parseDocument(piece, (offset) => `${fileName}:${line + offset}`)) {
        manifests.push(manifest);
      }
    }
    return manifests;
  }

  private parseDocument({ text, json }: Piece, placeOfLine: PlaceOfLine): Manifest[] {
    const parsed = json === undefined ? parseYaml(text) : { value: json, needsExpanding: false };
    if ('reason' in parsed) {
      const lastLine = lineAt(text, text.trimEnd().length) - 1;
      this.problems.add(`${placeOfLine(Math.min(parsed.line, lastLine))}: ${parsed.reason}`);
      return [];
    }
    if (parsed.value == null) return [];

    // kubectl would keep only the last of the objects, and a deploy would then prune the others.
    const [, repeated] = text.matchAll(/^\ufeff?metadata:/gm);
    if (repeated) {
      const place = placeOfLine(lineAt(text, repeated.index) - 1);
      this.problems.add(`${place}: the object has metadata twice. Is a line of --- missing between two objects?`);
      return [];
    }

    let lineOf: ((path: ValuePath) => number) | undefined;
    const placeOf = (path: ValuePath) => placeOfLine((lineOf ??= yamlLines(text))(path));
    const report = (path: ValuePath, reason: string) => this.problems.add(`${placeOf(path)}: ${reason}`);
    try {
      const value = parsed.needsExpanding ? expand(parsed.value, this.expansion) : parsed.value;
      return objectsIn(value, report).map(({ object, path }) => ({ object, place: () => placeOf(path) }));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (this.expansion.bytes < 0) this.problems.stop(`${placeOf(error.path)}: ${error.message}`);
      report(error.path, error.message);
      return [];
    }
  }
}

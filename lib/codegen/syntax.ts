export interface GeneratedFile {
  /** Relative to the folder that receives the output. */
  readonly file: string;
  readonly source: string;
}

// Control characters, and the ones that reorder text, would make the source read differently from how it runs.
const INVISIBLE = /[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** A literal of a JSON value. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(INVISIBLE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** `tls-config` as `TlsConfig`. Whatever an identifier cannot hold is dropped. */
export function pascalCase(text: string): string {
  return text
    .split(/[^A-Za-z\d]+/)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
}

/** Text that can neither end a comment nor be read as a tag or a compiler directive. */
function inert(line: string): string {
  return line
    .replace(INVISIBLE, ' ')
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '\\@')
    .trimEnd();
}

/** A doc comment and its line break, or nothing where there is nothing to say. */
export function docComment(text = '', tags: Readonly<Record<string, string | undefined>> = {}, indent = ''): string {
  const lines = text.trim() ? text.trim().split('\n').map(inert) : [];
  for (const [tag, value] of Object.entries(tags)) {
    if (value !== undefined) lines.push(`@${tag} ${inert(value)}`.trimEnd());
  }
  if (lines.length === 0) return '';
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} *${line && ` ${line}`}\n`).join('')}${indent} */\n`;
}

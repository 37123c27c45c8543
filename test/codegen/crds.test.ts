import { transformSync } from 'esbuild';
import * as keelson from 'keelson';
import { generateConstructs } from '../../lib/codegen';
import { newChart } from '../constructs/support';
import { typeErrors } from '../constructs/type-check';

const struct = (properties, rest) => ({ type: 'object', properties, ...rest });
const text = { type: 'string' };
const version = (name, properties, rest) => ({
  name,
  served: true,
  storage: true,
  schema: { openAPIV3Schema: struct(properties) },
  ...rest,
});
const crd = (kind, versions, spec) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.x.io` },
  spec: { group: 'x.io', scope: 'Namespaced', names: { kind, plural: `${kind.toLowerCase()}s` }, versions, ...spec },
});

/** The exports of a generated module. */
function load({ source }) {
  const module = { exports: {} };
  new Function('module', 'require', transformSync(source, { loader: 'ts', format: 'cjs' }).code)(module, () => keelson);
  return module.exports;
}

const errorsIn = (files, use) =>
  typeErrors([], {
    ...Object.fromEntries(files.map(({ file, source }) => [file, source])),
    'use.ts': `declare const scope: import('constructs').Construct;\n${use}`,
  });

test('a class for each served version, the stored one under the plain name', () => {
  const versions = [
    version('v1beta1', {}, { storage: false, deprecated: true, deprecationWarning: 'Use v1.' }),
    version('v1', {}),
    version('v0', {}, { storage: false, served: false }),
  ];
  const [module, ...rest] = generateConstructs([
    crd('Zone', versions, { scope: 'Cluster' }),
    { apiVersion: 'v1', kind: 'Pod', metadata: {} },
  ]);
  const { Zone, ZoneV1beta1, ...others } = load(module);
  expect([module.file, rest, others]).toEqual(['zones.x.io.ts', [], {}]);
  expect(module.source).toContain('/** @deprecated Use v1. */\nexport class ZoneV1beta1');
  expect(ZoneV1beta1.typeInfo.apiVersion).toBe('x.io/v1beta1');
  const spec = { 'snake_case-Key': null, URLPath: [] };
  expect(new Zone(newChart(), 'z', { metadata: { name: 'z' }, spec }).toJson()).toStrictEqual({
    apiVersion: 'x.io/v1',
    kind: 'Zone',
    metadata: { name: 'z' },
    spec,
  });
});

test('types say what the schema says', () => {
  const spec = struct(
    {
      size: { type: 'integer' },
      mode: { type: 'string', enum: ['a', ''], default: 'a' },
      port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, text] },
      note: { ...text, nullable: true },
      rules: { type: 'array', items: struct({ 'x-y': { type: 'array', items: { ...text, enum: ['p', 'q'] } } }) },
      byName: { type: 'object', additionalProperties: struct({ on: { type: 'boolean' } }) },
      free: { 'x-kubernetes-preserve-unknown-fields': true },
      open: struct({ known: text }, { 'x-kubernetes-preserve-unknown-fields': true }),
      closed: { type: 'object' },
      child: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
      first: struct({ a: text }),
      second: struct({ a: text }),
    },
    { required: ['size', 'mode'] },
  );
  const status = struct({ phase: text });
  const files = generateConstructs([
    crd('Db', [version('v1', { spec, status }, { subresources: { status: {} } })]),
    crd('Note', [version('v1', { status })]),
    crd('Blob', [{ name: 'v1', served: true, storage: true }]),
  ]);
  const wrong = [
    '{}',
    "{ size: '1' }",
    ...[
      "mode: 'c'",
      'sise: 1',
      'port: true',
      "rules: [{ 'x-y': ['r'] }]",
      'byName: { a: { on: 1 } }',
      'open: { known: 1 }',
      'closed: { a: 1 }',
      'child: { metadata: { nam: 1 } }',
    ].map((field) => `{ size: 1, ${field} }`),
  ];
  const use = `
    import { Db, type DbObject, type DbSpecSecond } from './dbs.x.io';
    import { Note } from './notes.x.io';
    import { Blob } from './blobs.x.io';
    const second: DbSpecSecond = { a: 'a' };
    const db: DbObject = new Db(scope, 'a', { metadata: { labels: {} }, spec: {
      size: 1, mode: '', port: 'http', note: null, rules: [{ 'x-y': ['p'] }], byName: { a: { on: true } }, free: [1],
      open: { other: 1 }, closed: {}, child: { kind: 'Pod', metadata: { name: 'a' }, spec: {} }, second } }).toJson();
    const phase: string | undefined = db.status?.phase;
    new Note(scope, 'a', { status: { phase } });
    new Blob(scope, 'a', { anything: 1 });
    // @ts-expect-error
    new Db(scope, 'a', { status: { phase } });
    ${wrong.map((value) => `// @ts-expect-error\nnew Db(scope, 'a', { spec: ${value} });`).join('\n')}`;
  expect(errorsIn(files, use)).toBe('');
});

test("a CRD's text stays text", () => {
  const odd = [
    '*/ export const leak = 1; /*',
    '*\u0000/',
    '\'"`${x}\\',
    'a\u2028b\r\nc',
    '\u202e',
    '@ts-expect-error',
    '__proto__',
    '',
    '1st',
    '名前',
  ];
  const field = (description) =>
    struct({ value: { ...text, description, default: description, enum: [description] } }, { description });
  const properties = {
    ...Object.fromEntries(odd.map((name) => [name, field(name)])),
    props: field('x'),
    object: field('y'),
  };
  const versions = [version('v1', properties, { deprecated: true, deprecationWarning: odd.join('\n') })];
  const files = generateConstructs(['Object', 'Record', 'Construct', 'my-kind'].map((kind) => crd(kind, versions)));
  expect(files.map((file) => Object.keys(load(file)))).toEqual([
    ['ObjectResource'],
    ['Record'],
    ['Construct'],
    ['MyKind'],
  ]);
  expect(files[0].source).not.toMatch(/[\u2028\u202e\r]/);
  const props = JSON.stringify(Object.fromEntries(odd.map((name) => [name, { value: name }])));
  expect(errorsIn(files, `import { Record } from './records.x.io';\nnew Record(scope, 'a', ${props});`)).toBe('');
});

test('a CRD that is given twice is written once', () => {
  expect(generateConstructs([crd('A', [version('v1', {})]), crd('A', [version('v1', {})])])).toHaveLength(1);
});

const nested = Array.from({ length: 200 }).reduce((inner) => ({ a: struct(inner) }), { a: text });

test.each([
  [
    [crd('A', [version('v1', {})], { group: '../../x.io' })],
    'Cannot import the CRD "as.x.io": "../../x.io" is not a valid spec.group.',
  ],
  [[crd('A{}', [version('v1', {})])], 'is not a valid spec.names.plural'],
  [[crd('A', [version('v1', {})], { scope: undefined })], 'it has no spec.scope'],
  [[crd('A', [])], 'it has no spec.versions'],
  [[crd('A', [version('v1', nested)])], 'nested more than 100 deep'],
  [[{ ...crd('A', []), apiVersion: 'apiextensions.k8s.io/v1beta1' }], 'only apiextensions.k8s.io/v1'],
  [[crd('A', [version('v1', {})]), crd('A', [version('v2', {})])], '"as.x.io" is given twice, with different schemas'],
])('refusal %#', (crds, message) => {
  expect(() => generateConstructs(crds)).toThrow(message);
});

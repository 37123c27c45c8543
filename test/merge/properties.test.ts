import fc from 'fast-check';
import { applyPatch } from 'fast-json-patch';
import { guardedPatch, merge } from '../../lib/merge';
import { declaration, liveAfter, mergedSpec } from './helpers';

const RUNS = { seed: 20_270_102, numRuns: 500 };

const value = fc.constantFrom('1', '2', '');
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const namedItems = (names, fields) =>
  fc
    .array(fc.tuple(fc.constantFrom(...names), some(fields)), { maxLength: 4 })
    .map((items) => items.map(([name, rest]) => ({ name, ...rest })));

const specs = some({
  a: value,
  args: fc.array(value, { maxLength: 3 }),
  tags: fc.uniqueArray(fc.constantFrom('x', 'y', 'z')),
  settings: some({ 'a/b': value, '~': value, constructor: value }),
  security: some({ user: value, group: value }),
  containers: namedItems(['a', 'b', 'c'], { image: value, env: namedItems(['A', 'B'], { value }) }),
});

/** What we declared before, what is there now, and what we declare now. */
const situations = fc
  .tuple(specs, specs, specs)
  .map(([before, current, now]) => ({ before, live: liveAfter(before, current), now }));

/** The part of a merged value that a declaration speaks of. */
function declaredPart(declared, merged, field = '') {
  if (field === 'tags') return merged.filter((tag) => declared.includes(tag));
  if (field === 'containers' || field === 'env') {
    const ours = merged.filter(({ name }) => declared.some((item) => item.name === name));
    return ours.map((item, position) => declaredPart(declared[position] ?? {}, item));
  }
  if (typeof declared !== 'object' || Array.isArray(declared)) return merged;
  return Object.fromEntries(
    Object.entries(declared).map(([key, inner]) => [key, declaredPart(inner, merged[key], key)]),
  );
}

test('merging is idempotent', () => {
  fc.assert(
    fc.property(situations, ({ live, now }) => {
      const once = merge(declaration(now), live).object;
      expect(guardedPatch(once, merge(declaration(now), once).object, true)).toEqual([]);
    }),
    RUNS,
  );
});

test('declared fields win, in their declared order', () => {
  fc.assert(
    fc.property(situations, ({ live, now }) => {
      expect(declaredPart(now, mergedSpec(now, live))).toEqual(now);
    }),
    RUNS,
  );
});

test("others' fields survive", () => {
  fc.assert(
    fc.property(specs, specs, (before, now) => {
      const sidecar = { name: 'sidecar', image: 'theirs' };
      const theirs = {
        ...before,
        extra: 'theirs',
        settings: { ...before.settings, extra: 'theirs' },
        security: { ...before.security, extra: 'theirs' },
        containers: [sidecar, ...(before.containers ?? [])],
      };
      const merged = mergedSpec(now, liveAfter(before, theirs, { 'f:security': { 'f:extra': {} } }));
      expect([merged.extra, merged.settings.extra, merged.security.extra, merged.containers[0]]).toEqual([
        'theirs',
        'theirs',
        'theirs',
        sidecar,
      ]);
    }),
    RUNS,
  );
});

test('with no other writer, any edit ends where a fresh install would', () => {
  fc.assert(
    fc.property(specs, specs, (before, now) => {
      expect(mergedSpec(now, liveAfter(before))).toEqual(now);
    }),
    RUNS,
  );
});

test('the patch applied to live gives the merge', () => {
  fc.assert(
    fc.property(situations, ({ live, now }) => {
      const merged = merge(declaration(now), live).object;
      // To the API server, a test for null also passes where the field is absent.
      const patch = guardedPatch(live, merged, false).filter(
        ({ op, value: tested }) => op !== 'test' || tested !== null,
      );
      expect(applyPatch(structuredClone(live), patch, false, true, false).newDocument).toEqual(merged);
    }),
    RUNS,
  );
});

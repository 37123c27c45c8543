import { fieldsAt, own, withValueAt, type Fields } from '../model/json';
import type { KubeObject } from '../model/object';
import { conceal, isSecret } from '../model/secrets';
import { withoutBookkeeping } from './normalize';

/** Annotations in which deploy tools keep a copy of the whole object. */
const COPY_OF_OBJECT = /last-applied|kapp\.k14s\.io\/original$|objectset\.rio\.cattle\.io\/applied$/;

function mapValues(object: KubeObject, path: readonly string[], map: (key: string, value: unknown) => unknown) {
  const entries = Object.entries(fieldsAt(object, ...path)).map(([key, value]) => [key, map(key, value)]);
  return entries.length > 0 ? withValueAt(object, path, Object.fromEntries(entries)) : object;
}

/**
 * An object as it may be shown: without bookkeeping or Secret values. Given the `other` side of a change, a Secret's
 * keys still show which values differ.
 */
export function forDisplay(object: KubeObject, side?: 'old' | 'new', other?: KubeObject): KubeObject {
  const shown = mapValues(withoutBookkeeping(object), ['metadata', 'annotations'], (key, value) =>
    COPY_OF_OBJECT.test(key) ? '(hidden)' : conceal(String(value), [object, other]),
  );
  if (!isSecret(object)) return shown;
  const otherData: Fields = fieldsAt(other, 'data');
  return mapValues(shown, ['data'], (key, value) =>
    (own(otherData, key) ?? value) === value ? '(hidden)' : `(hidden, ${side} value)`,
  );
}

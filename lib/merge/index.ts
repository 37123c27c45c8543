export { baselineKey, liveFingerprint, readBaseline } from './baseline';
export { changedFields, type FieldChange } from './changes';
export { canonical, union, type FieldSet } from './field-set';
export { forDisplay } from './mask';
export { desiredFingerprint, forCreation, merge, type Declaration, type Merged } from './merge';
export { BASELINE, LAST_APPLIED, normalize, SET_MARK, STACK_MARK, withoutBookkeeping } from './normalize';
export { encodePatch, guardedPatch } from './patch';

export { findObject, type FindOptions } from './find';
export { loadManifests, parseManifests } from './load';

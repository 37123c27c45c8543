export { findObject, type FindOptions } from './find';
export { loadManifests, loadManifestsAsync, parseManifests } from './load';

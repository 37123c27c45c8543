export * from './model/errors';
export { defineReader, readStatus } from './status';
export type { ChildSelector, ReadStatusOptions, Status, StatusReader, StatusResult, StatusTree } from './status';

export * from './model/errors';

// Jest loads CommonJS. This gives it our TypeScript, and the dependencies that ship only as ES modules.
const { transformSync } = require('esbuild');

exports.process = (source, sourcefile) =>
  transformSync(source, {
    sourcefile,
    loader: /\.[cm]?ts$/.test(sourcefile) ? 'ts' : 'js',
    format: 'cjs',
    target: 'node20',
    sourcemap: 'both',
    supported: { 'dynamic-import': false },
  });

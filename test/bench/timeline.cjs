// Preloaded into a command. It writes when the script began, when each request was out, and when the process ended.
const { subscribe } = require('node:diagnostics_channel');
const fs = require('node:fs');

const started = performance.now();
const requests = [];

subscribe('http.client.request.start', ({ request }) => {
  const entry = { method: request.method, path: request.path, from: performance.now() };
  request.once('close', () => requests.push({ ...entry, to: performance.now() }));
});
process.on('exit', () =>
  fs.writeFileSync('timeline.json', JSON.stringify({ started, requests, ended: performance.now() })),
);

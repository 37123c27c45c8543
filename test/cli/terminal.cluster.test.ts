import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { asInput, folderWith, ROOT } from '../support/cli';
import { eventually } from '../support/eventually';
import { deployment } from '../support/objects';
import { testStack } from '../support/stack';

const CTRL_C = '\x03';

let child;
afterEach(() => child?.kill());

/** Deploys a workload that never gets ready, on a terminal that util-linux's `script` provides. */
async function onTerminal({ size = 'cols 100 rows 30', file = 'app.json' } = {}) {
  const t = await testStack();
  t.setImage('web:1', { outcome: 'never-ready' });
  child = spawn('script', ['-qec', `stty ${size}; exec "$NODE" "$CLI" deploy -f ${file} --stack app`, '/dev/null'], {
    cwd: folderWith({ 'app.json': asInput([deployment('web')]) }),
    env: {
      ...process.env,
      CI: undefined,
      TERM: 'xterm',
      KUBECONFIG: t.kubeconfig,
      NODE: process.execPath,
      CLI: path.join(ROOT, 'build/cli.js'),
    },
  });
  let screen = '';
  child.stdout.on('data', (chunk) => (screen += chunk));
  const ended = once(child, 'close').then(([code]) => ({ code, screen }));
  const shows = (text) => eventually(() => expect(screen).toContain(text));
  if (file !== '-') await shows('[y/N]');
  return { ...t, ended, shows, type: (text) => child.stdin.write(text) };
}

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux.each(['\n', 'no\n', CTRL_C])('the answer %j changes nothing', async (answer) => {
  const t = await onTerminal();
  t.type(answer);
  expect(await t.ended).toMatchObject({ code: 1, screen: expect.stringContaining('+ create Deployment/web') });
  expect(await t.get(deployment('web'))).toBeUndefined();
});

onLinux('after a yes, progress is redrawn in place until Ctrl-C', async () => {
  const t = await onTerminal();
  t.type('y\n');
  await t.shows('waiting for 1');
  await t.shows('\x1b[2K');
  t.type(CTRL_C);
  expect(await t.ended).toMatchObject({ code: 1, screen: expect.stringContaining('was interrupted') });
  expect((await t.history())[0].status).toBe('interrupted');
});

onLinux('a terminal without a size gets plain signs of life', async () => {
  const t = await onTerminal({ size: 'cols 0 rows 0' });
  t.type('y\n');
  await t.shows('waiting for 1');
  t.type(CTRL_C);
  expect((await t.ended).screen).not.toContain('\x1b[2K');
});

onLinux('with manifests typed on the terminal, it asks for --yes', async () => {
  const t = await onTerminal({ file: '-' });
  t.type(`${asInput([deployment('web')])}\n\x04`);
  expect(await t.ended).toMatchObject({ code: 1, screen: expect.stringContaining('--yes') });
});

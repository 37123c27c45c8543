import { patchContainer, removeArgs, upsertArgs } from 'keelson';

const words = (text) => text.split(' ').filter(Boolean);

describe('upsertArgs', () => {
  test.each([
    ['replaces a flag where it stands', '--level=info serve', '--level=debug', '--level=debug serve'],
    ['appends a new flag', 'serve', '--port=80', 'serve --port=80'],
    ['keys by the first =', '--set=a=1', '--set=b=2', '--set=b=2'],
    ['tells a flag from a longer one', '--log-dir=/a', '--log=x', '--log-dir=/a --log=x'],
    ['adds a bare flag once', '--verbose serve', '--verbose', '--verbose serve'],
    ['turns a bare flag off', '--verbose serve', '--verbose=false', '--verbose=false serve'],
    ['turns a flag on', '--verbose=false serve', '--verbose', '--verbose serve'],
    ['replaces a separate boolean', '--tls true serve', '--tls=false', '--tls=false serve'],
    ['keys one-dash flags', '-v=1 -Dmode=a', '-Dmode=b -v=4', '-v=4 -Dmode=b'],
    ['replaces a separate value', '--port 80 serve', '--port 90', '--port 90 serve'],
    ['replaces a joined value by a separate one', '--port=80 serve', '--port 90', '--port 90 serve'],
    ['takes a negative number for a value', '--offset -1', '--offset -2', '--offset -2'],
    ['collapses a repeated flag', '--h=a x --h=b', '--h=c', '--h=c x'],
    ['keeps a flag that the patch repeats', '--h=a x', '--h=b --h=c', '--h=b x --h=c'],
    ['adds a word once', 'serve --a=1', 'serve fast', 'serve --a=1 fast'],
    ['stays before the terminator', 'run -- --a=1', '--a=2', 'run --a=2 -- --a=1'],
    ['replaces what follows the terminator', '--a=1 -- old x', '-- new', '--a=1 -- new'],
  ])('%s', (_, base, changes, expected) => {
    const once = upsertArgs(words(base), words(changes));
    expect(once).toEqual(words(expected));
    expect(upsertArgs(once, words(changes))).toEqual(once);
  });

  test.each(['--dir=/b', '--dir /b', '--dir'])('leaves a protected flag alone when given %s', (changes) => {
    expect(upsertArgs(['--dir=/a'], words(changes), ['--dir'])).toEqual(['--dir=/a']);
    expect(upsertArgs([], words(changes), ['--dir'])).toEqual([]);
  });

  test('does not guess whether a word is the old value', () => {
    expect(() => upsertArgs(['--port', '80'], ['--port=90'])).toThrow('the argument after --port may be its value');
    const edit = { patch: { args: ['--color=never'] }, remove: { args: ['--color'] } };
    expect(patchContainer({ name: 'a', args: ['--color', 'file'] }, edit).args).toEqual(['--color=never', 'file']);
  });

  test('takes a script for a value', () => {
    expect(upsertArgs(['-c', 'a=1\necho $a'], ['-c', 'exec app --x=1'])).toEqual(['-c', 'exec app --x=1']);
  });
});

describe('removeArgs', () => {
  test.each([
    ['--a=1 --b --a=2', '--a', '--b'],
    ['--a=1 --a=2', '--a=1', '--a=2'],
    ['--verbose serve', '--verbose', 'serve'],
    ['--port 80 --admin 80', '--port 80', '--admin 80'],
    ['--port=80', '--port 80', ''],
    ['serve --a', 'serve', '--a'],
    ['--a -- --a', '--a', '-- --a'],
    ['--a -- x', '--', '--a'],
  ])('%s without %s', (base, selectors, expected) => {
    expect(removeArgs(words(base), words(selectors))).toEqual(words(expected));
  });

  test('spares protected flags, also from a replacement of the whole list', () => {
    expect(removeArgs(['--dir=/a'], ['--dir'], ['--dir'])).toEqual(['--dir=/a']);
    const edit = { patch: { args: ['run'] }, remove: { args: 'all' }, protectedArgs: ['--dir'] };
    expect(patchContainer({ name: 'a', args: ['x', '--dir', '/a', '--b'] }, edit).args).toEqual(['--dir', '/a', 'run']);
  });
});

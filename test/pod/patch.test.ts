import fc from 'fast-check';
import { patchContainer, patchPodSpec } from 'keelson';

describe('patchContainer', () => {
  const container = {
    name: 'app',
    image: 'app:1',
    command: ['a', 'b'],
    securityContext: { privileged: true, runAsUser: 7, runAsGroup: 7 },
    livenessProbe: { httpGet: { path: '/', port: 'http' }, periodSeconds: 3 },
    resources: { limits: { cpu: '1', memory: '1Gi' } },
  };

  test.each([
    ['keeps what is omitted', { image: undefined }, {}],
    [
      'counts false and 0',
      { securityContext: { privileged: false, runAsUser: 0 } },
      { securityContext: { privileged: false, runAsUser: 0, runAsGroup: 7 } },
    ],
    ['replaces the command', { command: ['c'] }, { command: ['c'] }],
    [
      'swaps a handler',
      { livenessProbe: { exec: { command: ['ok'] } } },
      { livenessProbe: { exec: { command: ['ok'] }, periodSeconds: 3 } },
    ],
    [
      'makes a named port a number',
      { livenessProbe: { httpGet: { port: 80 } } },
      { livenessProbe: { httpGet: { path: '/', port: 80 }, periodSeconds: 3 } },
    ],
    [
      'removes by null',
      { livenessProbe: null, resources: { limits: { cpu: null } } },
      { livenessProbe: undefined, resources: { limits: { memory: '1Gi' } } },
    ],
    ['creates no struct to remove from', { startupProbe: { httpGet: { host: null } } }, {}],
  ])('%s', (_, patch, difference) => {
    expect(patchContainer(container, { patch })).toEqual({ ...container, ...difference });
  });

  test('drops a list that it empties', () => {
    const edit = { remove: { env: ['A'], args: 'all', envFrom: ['s'] } };
    const full = { name: 'a', args: ['x'], env: [{ name: 'A' }], envFrom: [{ secretRef: { name: 's' } }] };
    expect(patchContainer(full, edit)).toStrictEqual({ name: 'a' });
  });

  test('an item that is removed and set is replaced in place', () => {
    const volumeMounts = [
      { name: 'v', mountPath: '/a', subPath: 'x' },
      { name: 'v', mountPath: '/b' },
    ];
    const edit = { remove: { volumeMounts: ['/a'] }, patch: { volumeMounts: [{ name: 'w', mountPath: '/a' }] } };
    expect(patchContainer({ name: 'a', volumeMounts }, edit).volumeMounts).toEqual([
      { name: 'w', mountPath: '/a' },
      volumeMounts[1],
    ]);
  });
});

describe('patchPodSpec', () => {
  test('a removed volume takes its mounts along', () => {
    const user = (name) => ({ name, volumeMounts: [{ name: 'v', mountPath: '/v' }] });
    const spec = { initContainers: [user('init')], containers: [user('app')], volumes: [{ name: 'v', emptyDir: {} }] };
    expect(patchPodSpec(spec, { remove: { volumes: ['v'] } })).toStrictEqual({
      initContainers: [{ name: 'init' }],
      containers: [{ name: 'app' }],
    });
    const swap = { remove: { volumes: 'all' }, patch: { volumes: [{ name: 'v', secret: { secretName: 's' } }] } };
    expect(patchPodSpec(spec, swap).containers).toEqual(spec.containers);
  });

  test('keys that objects inherit are only text', () => {
    const nodeSelector = JSON.parse('{"__proto__":"a","constructor":"b"}');
    const patched = patchPodSpec({ containers: [], nodeSelector: { z: 'c' } }, { patch: { nodeSelector } });
    expect(JSON.stringify(patched.nodeSelector)).toBe('{"z":"c","__proto__":"a","constructor":"b"}');
  });
});

describe('any container edit', () => {
  const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys });
  const few = (item) => fc.array(item, { maxLength: 4 });
  const name = fc.constantFrom('A', 'B', 'C');
  const path = fc.constantFrom('/a', '/b', '/c');
  const number = fc.constantFrom(80, 81);
  const args = few(fc.constantFrom(['--a=1'], ['--a=2'], ['--on'], ['--p', 'x'], ['--p', 'y'], ['--n=0', 'word'])).map(
    (list) => list.flat(),
  );
  const fields = {
    args,
    tty: fc.boolean(),
    env: few(
      fc.oneof(
        fc.record({ name, value: fc.constantFrom('', '1', '$(A)', '$(B)$(C)') }),
        fc.record({ name, valueFrom: fc.constant({ fieldRef: { fieldPath: 'f' } }) }),
      ),
    ),
    ports: few(
      some({ containerPort: number, protocol: fc.constantFrom('TCP', 'UDP'), hostPort: number }, ['containerPort']),
    ),
    volumeMounts: few(some({ name, mountPath: path, readOnly: fc.boolean() }, ['name', 'mountPath'])),
    livenessProbe: fc.constantFrom({ exec: {} }, { grpc: { port: 1 } }),
  };
  const removal = (selector) => fc.oneof(few(selector), fc.constant('all'));
  const remove = some({
    args: removal(fc.constantFrom('--a', '--a=1', '--on')),
    env: removal(name),
    ports: removal(number),
    volumeMounts: removal(fc.oneof(path, fc.record({ volume: name }))),
  });

  test('applied twice equals applied once, and changes no input', () => {
    const property = fc.property(some(fields), some(fields), remove, (base, patch, removed) => {
      const inputs = [
        { name: 'app', ...base },
        { patch, remove: removed },
      ];
      const before = JSON.stringify(inputs);
      const once = patchContainer(inputs[0], inputs[1]);
      expect(patchContainer(once, inputs[1])).toEqual(once);
      expect(JSON.stringify(inputs)).toBe(before);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

import * as pod from 'keelson';

const env = (...pairs) => pairs.map((pair) => ({ name: pair.split('=')[0], value: pair.split('=')[1] }));

describe('env', () => {
  test.each([
    ['replaces in place, and appends', ['A=1', 'B=2'], ['C=3', 'A='], ['A=', 'B=2', 'C=3']],
    ['puts a new variable ahead of its user', ['X=0', 'URL=$(HOST)/'], ['HOST=h'], ['X=0', 'HOST=h', 'URL=$(HOST)/']],
    ['moves what a patched value needs', ['A=1', 'B=2', 'C=$(B)'], ['A=$(C)'], ['B=2', 'C=$(B)', 'A=$(C)']],
    ['ignores an escaped reference', ['A=$$(B)'], ['B=1'], ['A=$$(B)', 'B=1']],
    ['leaves unpatched forward references', ['A=$(B)', 'B=1'], ['C=1'], ['A=$(B)', 'B=1', 'C=1']],
    ['leaves a circle', ['A=$(B)'], ['B=$(A)'], ['A=$(B)', 'B=$(A)']],
    ['leaves one of a repeated name', ['A=1', 'B=2', 'A=3'], ['A=4'], ['B=2', 'A=4']],
  ])('%s', (_, base, changes, expected) => {
    expect(pod.upsertEnv(env(...base), env(...changes))).toEqual(env(...expected));
  });

  test('a source replaces a value or another source', () => {
    const secret = [{ name: 'A', valueFrom: { secretKeyRef: { name: 's', key: 'k' } } }];
    const field = [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }];
    expect(pod.upsertEnv(env('A=1'), secret)).toEqual(secret);
    expect(pod.upsertEnv(secret, field)).toEqual(field);
    expect(pod.upsertEnv(secret, env('A='))).toEqual(env('A='));
  });

  test('removes every variable of a name', () => {
    expect(pod.removeEnv(env('A=1', 'B=2', 'A=3'), ['A', 'Z'])).toEqual(env('B=2'));
  });
});

describe('ports', () => {
  const [tcp, udp, http] = [
    { containerPort: 53 },
    { containerPort: 53, protocol: 'UDP' },
    { containerPort: 80, name: 'http' },
  ];

  test('are known by number and protocol', () => {
    const named = { containerPort: 53, protocol: 'TCP', name: 'dns' };
    expect(pod.upsertPorts([tcp, http], [udp, named])).toEqual([named, http, udp]);
  });

  test.each([
    [53, [http]],
    ['http', [tcp, udp]],
    [tcp, [udp, http]],
  ])('removing %j', (selector, expected) => {
    expect(pod.removePorts([tcp, udp, http], [selector])).toEqual(expected);
  });

  test('a name moves only when its old port is removed', () => {
    const ports = [{ containerPort: 8080, name: 'http' }];
    expect(() => pod.upsertPorts([http], ports)).toThrow('80/TCP and 8080/TCP are both named "http"');
    const edit = { patch: { ports }, remove: { ports: ['http'] } };
    expect(pod.patchContainer({ name: 'a', ports: [http] }, edit).ports).toEqual(ports);
  });
});

describe('storage', () => {
  const mounts = [
    { name: 'conf', mountPath: '/a', subPath: 'a' },
    { name: 'conf', mountPath: '/b', subPath: 'b' },
  ];

  test('mounts are known by path', () => {
    expect(pod.upsertMounts([mounts[0]], [mounts[1]])).toEqual(mounts);
    expect(pod.upsertMounts([mounts[0]], [{ mountPath: '/a/', subPathExpr: '$(X)', readOnly: false }])).toEqual([
      { name: 'conf', mountPath: '/a/', subPathExpr: '$(X)', readOnly: false },
    ]);
    expect(pod.removeMounts(mounts, ['/a'])).toEqual([mounts[1]]);
    expect(pod.removeMounts(mounts, [{ volume: 'conf' }])).toEqual([]);
  });

  const config = { name: 'v', configMap: { name: 'c', defaultMode: 256 } };
  const scratch = { name: 'w', emptyDir: {} };

  test('a volume has one source', () => {
    expect(pod.upsertVolumes([config], [{ name: 'v', emptyDir: {} }])).toEqual([{ name: 'v', emptyDir: {} }]);
    expect(pod.upsertVolumes([config], [{ name: 'v', configMap: { defaultMode: 0 } }])).toEqual([
      { name: 'v', configMap: { name: 'c', defaultMode: 0 } },
    ]);
    expect(pod.removeVolumes([config, scratch], ['v'])).toEqual([scratch]);
  });

  test('replacing volumes gives those wanted, in their order', () => {
    const wanted = [scratch, { name: 'v', configMap: { name: 'c' } }];
    expect(pod.replaceVolumes([config, { name: 'old', emptyDir: {} }], wanted)).toEqual([scratch, config]);
  });

  test('claim templates merge like everything else', () => {
    const claim = (labels, spec) => ({ metadata: { name: 'data', labels }, spec });
    const merged = pod.upsertClaimTemplates(
      [claim({ a: '1' }, { volumeMode: 'Block' })],
      [claim({ b: '2' }, { storageClassName: '' })],
    );
    expect(merged).toEqual([claim({ a: '1', b: '2' }, { volumeMode: 'Block', storageClassName: '' })]);
    expect(pod.removeClaimTemplates(merged, ['data'])).toEqual([]);
  });
});

test('tolerations are known by key, operator, value and effect', () => {
  const [schedule, execute] = ['NoSchedule', 'NoExecute'].map((effect) => ({ key: 'k', value: 'v', effect }));
  const brief = { ...execute, operator: 'Equal', tolerationSeconds: 0 };
  const all = pod.upsertTolerations([schedule, execute], [brief, { operator: 'Exists' }]);
  expect(all).toEqual([schedule, brief, { operator: 'Exists' }]);
  expect(pod.removeTolerations(all, [{ key: 'k' }])).toEqual([{ operator: 'Exists' }]);
  expect(pod.removeTolerations(all, [{ key: '' }, { effect: 'NoExecute' }])).toEqual([schedule]);
});

test('pull secrets are an ordered union', () => {
  const named = (text) => [...text].map((name) => ({ name }));
  expect(pod.upsertPullSecrets(named('zbz'), named('aba'))).toEqual(named('zba'));
  expect(pod.removePullSecrets(named('zbz'), ['z'])).toEqual(named('b'));
});

test('containers go by name', () => {
  const containers = pod.upsertContainers(
    [{ name: 'a', image: 'a:1', args: ['x'] }],
    [
      { name: 'b', image: 'b:1' },
      { name: 'a', image: 'a:2' },
    ],
  );
  expect(pod.getByName(containers, 'a')).toEqual({ name: 'a', image: 'a:2', args: ['x'] });
  expect(pod.getByName(undefined, 'a')).toBeUndefined();
  expect(pod.removeContainers(containers, ['a'])).toEqual([{ name: 'b', image: 'b:1' }]);
});

test('finalizers are added once, and removed without a trace', () => {
  const object = { metadata: { name: 'a' } };
  const held = pod.addFinalizer(pod.addFinalizer(object, 'x.io/f'), 'x.io/f');
  expect(held.metadata.finalizers).toEqual(['x.io/f']);
  expect([pod.hasFinalizer(object, 'x.io/f'), pod.hasFinalizer(held, 'x.io/f')]).toEqual([false, true]);
  expect(pod.removeFinalizer(held, 'x.io/f')).toStrictEqual(object);
});

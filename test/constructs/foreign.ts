import { Testing } from 'cdk8s';
import { ContainerPatch, Naming, OwnedBy, PodPatch, ReplicaSetOf } from 'keelson';
import { config, marks, newChart, podOf } from './support';

/** Puts all the constructs to work on a Deployment from another library, with a container `app` at `--level=info`. */
export function expectConstructsReach(make) {
  const chart = newChart();
  const set = new ReplicaSetOf(chart, 'set', {
    naming: Naming.fixed('', ['web']),
    template: (scope, { name }) => make(scope, name),
  });
  const resources = { limits: { cpu: '500m' } };
  new ContainerPatch(chart, 'debug', { target: set, container: 'app', patch: { args: ['--level=debug'], resources } });
  new PodPatch(chart, 'host', { target: set, patch: { hostPID: false, hostnameOverride: 'newer-than-the-class' } });
  new OwnedBy(chart, 'up', { owner: config(chart, 'parent'), dependents: set });
  new OwnedBy(chart, 'down', { owner: set.members[0], dependents: config(chart, 'child') });

  const [web, , child] = Testing.synth(chart);
  expect(podOf(web)).toMatchObject({
    containers: [{ name: 'app', image: 'app:1', args: ['--level=debug'], resources }],
    hostPID: false,
    hostnameOverride: 'newer-than-the-class',
  });
  expect(marks(web, 'sets')).toEqual([{ set: 'chart/set', index: 0 }]);
  expect(marks(web, 'owned-by')).toEqual([{ apiVersion: 'v1', kind: 'ConfigMap', name: 'parent' }]);
  expect(marks(child, 'owned-by')).toEqual([{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }]);
}

import fc from 'fast-check';
import { readStatus } from '../../lib/status';
import { BUILT_IN_READERS } from '../../lib/status/built-in';
import { toneOf } from '../../lib/status/custom/tone';
import { STATUSES } from '../../lib/status/types';
import { ago, conditions, object, verdict } from './objects';

const having = (...texts) => ({ conditions: conditions(...texts) });
const read = (type, status, spec = {}, annotations = {}) => {
  const [group, kind] = type.split('/');
  return readStatus(object(`${group}/v1`, kind, { metadata: { generation: 2, annotations }, spec, status }));
};
const WIDGET = 'example.test/Widget';

test.each([
  ['CREATE_FAILED', 'failure'],
  ['NotReady', 'trouble'],
  ['OutOfSync', 'trouble'],
  ['TLSCertificatePending', 'busy'],
  ['Setting up primary', 'busy'],
  ['NoErrors', 'good'],
  ['UpToDate', 'good'],
  ['Replicating', undefined],
  ['Terror', undefined],
])('%s sounds like %s', (text, tone) => {
  expect(toneOf(text)).toBe(tone);
});

test.each([
  [undefined, 'Current unverified'],
  [{ phase: 'Purple' }, 'Current unverified'],
  [{ observedGeneration: 1, ...having('Ready=True') }, 'InProgress'],
  [{ observedGeneration: '1' }, 'InProgress'],
  [{ observedGeneration: 2, ...having('Ready=True@1') }, 'InProgress'],
  [having('Ready=True@2', 'Installed=True@1'), 'Current'],
  [having('Ready=False/Retrying'), 'InProgress'],
  [having('Ready=False/InvalidSpec'), 'Failed'],
  [having('Ready=False/InvalidSpec@1'), 'InProgress'],
  [{ conditions: [{ type: 'Ready', status: true }] }, 'Current'],
  [having('Ready=False', 'Ready=True'), 'Current'],
  [having('Ready=False', 'Stalled=True'), 'Failed final'],
  [having('Ready=False@2', 'Stalled=True@1'), 'InProgress'],
  [having('Ready=True', 'Reconciling=True'), 'InProgress'],
  [having('Ready=True', 'Synced=False'), 'InProgress'],
  [having('Ready=True', 'Degraded=True'), 'InProgress'],
  [having('Ready=True', 'Failed=True'), 'InProgress'],
  [having('Ready=True', 'BackupFailed=True', 'MetricsReady=False'), 'Current'],
  [having('Ready=False', 'Paused=True'), 'Current idle'],
  [having('Available=True', 'Progressing=True/NewReplicaSetAvailable'), 'Current'],
  [having('Available=True', 'Progressing=True/Rolling'), 'InProgress'],
  [having('Succeeded=False/TaskFailed'), 'Failed'],
  [having('Failed=True'), 'Failed'],
  [having('NotReady=True'), 'InProgress'],
  [having('DatabaseReady=True', 'CacheReady=False'), 'InProgress'],
  [having('DatabaseReady=True', 'CacheReady=False/CacheDisabled', 'HasErrors=False'), 'Current'],
  [
    {
      conditions: [
        { type: 'Error', status: 'True', lastTransitionTime: ago(90) },
        { type: 'Ready', status: 'True', lastTransitionTime: ago(5) },
      ],
    },
    'Current',
  ],
  [{ phase: 'Running' }, 'Current'],
  [{ phase: 'Provisioning' }, 'InProgress'],
  [{ phase: 'Upgrading', ...having('Ready=True') }, 'InProgress'],
  [{ phase: 'pending', ...having('Ready=True@2') }, 'Current'],
  [{ state: 'failed' }, 'Failed'],
  [{ state: 'ErrorRetrying' }, 'InProgress'],
  [{ phase: 'Ready', health: 'red' }, 'InProgress'],
  [{ phase: 'Ready', health: 'yellow' }, 'Current'],
  [{ health: { status: 'Degraded' } }, 'InProgress'],
  [{ ready: false }, 'InProgress'],
  [{ errorMessage: 'no route' }, 'InProgress'],
  [{ zones: [{ state: 'Failed' }] }, 'InProgress'],
  [{ lastBackup: { state: 'Failed' } }, 'Current unverified'],
  [{ replicas: 3, readyReplicas: 2 }, 'InProgress'],
  [{ replicas: 3, updatedReplicas: 3 }, 'InProgress'],
  [{ replicas: 3, readyReplicas: 3 }, 'Current'],
])('an unknown kind with status %j is %s', (status, expected) => {
  expect(verdict(read(WIDGET, status))).toBe(expected);
});

test.each([
  [having('Ready=True'), true],
  [having('Ready=True@2'), undefined],
  [{ observedGeneration: 2, phase: 'Ready' }, undefined],
  [{ phase: 'Failed' }, true],
])('status %j is undated: %s', (status, undated) => {
  expect(read(WIDGET, status).undated).toBe(undated);
});

const ROUTE = 'gateway.networking.k8s.io/HTTPRoute';
const GATEWAY = 'gateway.networking.k8s.io/Gateway';
const ROLLOUT = 'argoproj.io/Rollout';
const POSTGRES = 'postgresql.cnpg.io/Cluster';
const parent = (name, ...texts) => ({ parentRef: { name }, ...having(...texts) });
const toEdge = { parentRefs: [{ name: 'edge' }] };
const paused = { observedGeneration: '2', phase: 'Paused', currentStepIndex: 0 };
const pausing = (pause) => ({ strategy: { canary: { steps: [{ pause }] } } });

test.each([
  [WIDGET, { observedGeneration: 1 }, { suspend: true }, 'Current idle'],
  ['example.test/Backup', { phase: 'Running' }, {}, 'InProgress'],
  [ROUTE, { parents: [parent('edge', 'Accepted=True@2'), parent('gone', 'Accepted=False@1')] }, toEdge, 'Current'],
  [ROUTE, { parents: [parent('edge', 'Accepted=True@1')] }, toEdge, 'InProgress'],
  [ROUTE, { parents: [parent('other', 'Accepted=True@2')] }, toEdge, 'InProgress'],
  [ROUTE, { parents: [parent('edge', 'Accepted=True', 'ResolvedRefs=False/BackendNotFound')] }, toEdge, 'InProgress'],
  [ROUTE, { parents: [parent('edge', 'Accepted=False/UnsupportedValue')] }, toEdge, 'Failed'],
  [ROUTE, undefined, toEdge, 'Current unverified'],
  [GATEWAY, having('Accepted=True'), {}, 'InProgress'],
  [GATEWAY, having('Accepted=True', 'Programmed=True'), {}, 'Current'],
  [
    GATEWAY,
    { ...having('Programmed=True'), listeners: [having('Programmed=True', 'Conflicted=True')] },
    {},
    'InProgress',
  ],
  ['cert-manager.io/Certificate', having('Ready=False@2', 'Issuing=False/Failed@2'), {}, 'Failed'],
  ['cert-manager.io/Certificate', having('Ready=True@2', 'Issuing=False/Failed@2'), {}, 'Current'],
  ['source.toolkit.fluxcd.io/HelmRepository', { observedGeneration: -1 }, { type: 'oci' }, 'Current'],
  [
    'kustomize.toolkit.fluxcd.io/Kustomization',
    { observedGeneration: 1, ...having('Ready=False/BuildFailed@2') },
    {},
    'Failed',
  ],
  ['kustomize.toolkit.fluxcd.io/Kustomization', having('Ready=False/DependencyNotReady@2'), {}, 'InProgress'],
  [ROLLOUT, { observedGeneration: '1', phase: 'Healthy' }, {}, 'InProgress'],
  [ROLLOUT, { observedGeneration: '2', phase: 'Degraded' }, {}, 'Failed'],
  [ROLLOUT, paused, pausing({}), 'Current idle'],
  [ROLLOUT, paused, pausing({ duration: '1m' }), 'InProgress'],
  ['keda.sh/ScaledObject', having('Ready=True', 'Active=False'), {}, 'Current'],
  ['keda.sh/ScaledObject', having('Ready=True', 'Fallback=True'), {}, 'InProgress'],
  ['monitoring.coreos.com/ServiceMonitor', undefined, {}, 'Current'],
  ['monitoring.coreos.com/Prometheus', undefined, {}, 'Current unverified'],
  ['monitoring.coreos.com/Prometheus', having('Available=Degraded', 'Reconciled=True'), {}, 'InProgress'],
  [POSTGRES, { phase: 'Cluster in healthy state', readyInstances: 3 }, { instances: 3 }, 'Current'],
  [POSTGRES, { phase: 'Cluster in healthy state', readyInstances: 2 }, { instances: 3 }, 'InProgress'],
  [POSTGRES, { phase: 'Failing over', ...having('Ready=True') }, {}, 'InProgress'],
  ['sql.gcp.upbound.io/Database', having('Synced=True'), {}, 'InProgress'],
  ['pkg.crossplane.io/Provider', having('Installed=True', 'Healthy=True'), {}, 'Current'],
  ['external-secrets.io/ExternalSecret', { syncedResourceVersion: '1-ab', ...having('Ready=True') }, {}, 'InProgress'],
  ['external-secrets.io/ExternalSecret', { syncedResourceVersion: '2-ab', ...having('Ready=True') }, {}, 'Current'],
  ['serving.knative.dev/Service', having('ConfigurationsReady=False/RevisionFailed', 'Ready=False'), {}, 'Failed'],
])('%s with status %j and spec %j is %s', (type, status, spec, expected) => {
  expect(verdict(read(type, status, spec))).toBe(expected);
});

test('what is absent is NotFound, and what is no object is Unknown', () => {
  expect([undefined, {}, []].map((value) => readStatus(value).status)).toEqual(['NotFound', 'Unknown', 'Unknown']);
});

test('any JSON in any place gets a status and a message', () => {
  const builtIn = [...BUILT_IN_READERS.keys()].map((name) => name.replace(/^(\w+)\.?(.*)$/, '$2/$1'));
  const keys = fc.constantFrom(
    'conditions',
    'phase',
    'type',
    'status',
    'replicas',
    'selector',
    'parents',
    'annotations',
  );
  const odd = fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue()));
  const types = fc.constantFrom(WIDGET, ROUTE, ROLLOUT, POSTGRES, ...builtIn);
  const property = fc.property(types, odd, odd, odd, (type, metadata, spec, status) => {
    const [group, kind] = type.split('/');
    const result = readStatus({ apiVersion: `${group}/v1`, kind, metadata, spec, status });
    expect(STATUSES).toContain(result.status);
    expect(result.message).not.toBe('');
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

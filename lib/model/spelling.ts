import pluralize from 'pluralize';
import { KeelsonError } from './errors';
import { groupKindName, type GroupKind } from './object';

/** A kind as the user spelled it, and perhaps one object's name. */
export interface Selection {
  readonly kind: string;
  readonly name?: string;
}

/** The names that a kind goes by. Those of the built-in kinds are known without `plural` and `shortNames`. */
export interface KindNames extends GroupKind {
  readonly plural?: string;
  readonly singular?: string;
  readonly shortNames?: readonly string[];
}

const SHORT_NAMES = new Map(
  Object.entries({
    ConfigMap: ['cm'],
    Endpoints: ['ep'],
    Event: ['ev'],
    LimitRange: ['limits'],
    Namespace: ['ns'],
    Node: ['no'],
    PersistentVolume: ['pv'],
    PersistentVolumeClaim: ['pvc'],
    Pod: ['po'],
    ReplicationController: ['rc'],
    ResourceQuota: ['quota'],
    Service: ['svc'],
    ServiceAccount: ['sa'],
    'CertificateSigningRequest.certificates.k8s.io': ['csr'],
    'CronJob.batch': ['cj'],
    'CustomResourceDefinition.apiextensions.k8s.io': ['crd', 'crds'],
    'DaemonSet.apps': ['ds'],
    'Deployment.apps': ['deploy'],
    'Event.events.k8s.io': ['ev'],
    'HorizontalPodAutoscaler.autoscaling': ['hpa'],
    'Ingress.networking.k8s.io': ['ing'],
    'IPAddress.networking.k8s.io': ['ip'],
    'NetworkPolicy.networking.k8s.io': ['netpol'],
    'PodDisruptionBudget.policy': ['pdb'],
    'PriorityClass.scheduling.k8s.io': ['pc'],
    'ReplicaSet.apps': ['rs'],
    'StatefulSet.apps': ['sts'],
    'StorageClass.storage.k8s.io': ['sc'],
    'VolumeAttributesClass.storage.k8s.io': ['vac'],
  }),
);

/** Parses `KIND` or `KIND/NAME`. */
export function parseSelection(text: string): Selection {
  const [, kind, name] = /^([^/\s]+)(?:\/([^/]+))?$/.exec(text) ?? [];
  if (kind === undefined)
    throw new KeelsonError('InvalidInput', `"${text}" is not KIND or KIND/NAME, such as deployment/web`);
  return name === undefined ? { kind } : { kind, name };
}

/** Whether the part after the first dot names the group: `apps`, `v1.apps`, or its first labels, as `networking`. */
function namesGroup(qualifier: string, group: string): boolean {
  const unversioned = qualifier.replace(/^v\d+((alpha|beta)\d+)?(\.|$)/, '');
  return [qualifier, unversioned].some((spelled) => `${group}.`.startsWith(`${spelled}.`));
}

/** Whether a spelling that kubectl accepts, such as `deploy`, `Deployment` or `deployments.v1.apps`, means the kind. */
export function matchesKind(spelling: string, names: KindNames): boolean {
  const [resource, ...qualifier] = spelling.toLowerCase().split('.');
  if (qualifier.length > 0 && !namesGroup(qualifier.join('.'), names.group)) return false;
  const kind = names.kind.toLowerCase();
  const shortNames = names.shortNames ?? SHORT_NAMES.get(groupKindName(names)) ?? [];
  return [kind, names.singular ?? kind, names.plural ?? pluralize(kind), ...shortNames].some(
    (name) => name === resource,
  );
}

import { ApiObject, App, Chart, Testing } from 'cdk8s';

export const newChart = (props = { namespace: 'ns' }) => new Chart(new App(), 'chart', props);

export const config = (scope, name, metadata = {}) =>
  new ApiObject(scope, name, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata } });

export const podSpec = (...names) => ({ containers: names.map((name) => ({ name, image: `${name}:1` })) });

export const workload = (scope, name, spec = podSpec('app'), kind = 'Deployment') =>
  new ApiObject(scope, name, {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: { app: name } }, template: { metadata: { labels: { app: name } }, spec } },
  });

/** The chart's objects, by name. */
export const synth = (chart) => Object.fromEntries(Testing.synth(chart).map((json) => [json.metadata.name, json]));

export const podOf = (json) => json.spec.template.spec;

/** The parsed value of one of Keelson's JSON annotations. */
export const marks = (json, key) => JSON.parse(json.metadata.annotations?.[`keelson.dev/${key}`] ?? 'null');

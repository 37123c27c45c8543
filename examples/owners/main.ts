import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { App, k8s, OwnedBy } from 'keelson';

const app = new App();
const chart = new Chart(app, 'owners');

// One object stands for a preview environment. `kubectl delete configmap preview-42` takes all of it away.
const preview = new k8s.ConfigMap(chart, 'preview', { metadata: { name: 'preview-42' }, data: { branch: 'checkout' } });

const parts = new Construct(chart, 'parts');
new k8s.ServiceAccount(parts, 'account', { metadata: { name: 'preview-42' } });
new k8s.Service(parts, 'service', {
  metadata: { name: 'preview-42' },
  spec: { selector: { preview: '42' }, ports: [{ port: 80 }] },
});
new OwnedBy(chart, 'teardown', { owner: preview, dependents: [parts], controller: true, blockOwnerDeletion: true });

// An owner can also be an object that is in the cluster already.
const note = new k8s.ConfigMap(chart, 'note', {
  metadata: { name: 'default-account-note' },
  data: { use: 'previews' },
});
new OwnedBy(chart, 'annex', {
  owner: { apiVersion: 'v1', kind: 'ServiceAccount', name: 'default' },
  dependents: [note],
});

app.synth();

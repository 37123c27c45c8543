import { testNamespace } from 'keelson/testing';
import { create, Kinds } from '../../lib/sandbox/resources';
import { eventually } from '../support/eventually';

export const app = (extra = {}) => ({ name: 'app', image: 'app:1', ...extra });

export const template = (spec = {}) => ({ metadata: { labels: { app: 'a' } }, spec: { containers: [app()], ...spec } });

/** A namespace, and short ways to make and look at objects in it. */
export async function workbench() {
  const sandbox = await testNamespace();
  const { cluster, namespace } = sandbox;
  const resourceOf = (type: string) => {
    const cut = type.lastIndexOf('/');
    return cluster.discovery.find({ apiVersion: cut < 0 ? 'v1' : type.slice(0, cut), kind: type.slice(cut + 1) });
  };
  const get = async (type, name) => cluster.get(await resourceOf(type), { namespace, name });
  const add = async (type, name, fields) => create(cluster, await resourceOf(type), { namespace, name }, fields);
  const becomes = (type, name, expected) =>
    eventually(async () => {
      const object = await get(type, name);
      expect(object).toMatchObject(expected);
      return object;
    });
  return {
    ...sandbox,
    get,
    add,
    becomes,
    addPod: (spec = {}) => add('Pod', 'pod', { spec: template(spec).spec }),
    podBecomes: (status) => becomes('Pod', 'pod', { status }),
    remove: async (type, name, options?) => cluster.delete(await resourceOf(type), { namespace, name }, options),
    patch: async (type, name, patch) =>
      cluster.patch(await resourceOf(type), { namespace, name }, patch, { type: 'merge' }),
    logs: (query = {}) => cluster.request({ path: `/api/v1/namespaces/${namespace}/pods/pod/log`, query }),
    warnings: async () => {
      const { items } = await cluster.list(Kinds.events, { namespace, fieldSelector: 'type=Warning' });
      return items.map(({ reason, message }) => `${reason}: ${message}`);
    },
  };
}

export const condition = (fields) => expect.arrayContaining([expect.objectContaining(fields)]);

export const READY = { phase: 'Running', conditions: condition({ type: 'Ready', status: 'True' }) };

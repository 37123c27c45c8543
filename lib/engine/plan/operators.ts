import { itemsAt, textsAt } from '../../model/json';
import { groupOf, identityOf, refOf, type KubeObject } from '../../model/object';
import { accountOf, boundAccounts, references } from '../graph/references';

const idOf = (object: KubeObject) => identityOf(refOf(object));

/** Only a controller has the right to a kind's status or finalizers. */
function controls(role: KubeObject, group: string): boolean {
  return itemsAt(role, 'rules').some(
    (rule) =>
      textsAt(rule, 'apiGroups').includes(group) &&
      textsAt(rule, 'resources').some((name) => /\/(status|finalizers)$/.test(name)),
  );
}

/** The identities of the workloads among `objects` that operate a custom resource, and of what they need to run. */
export function operatorOf(resource: KubeObject, objects: readonly KubeObject[]): Set<string> {
  const roles = new Set(objects.filter((object) => controls(object, groupOf(resource.apiVersion))).map(idOf));
  if (roles.size === 0) return roles;
  const accounts = new Set(
    objects.filter((object) => references(object).some((id) => roles.has(id))).flatMap(boundAccounts),
  );
  const isOperators = (account: string | undefined) => account !== undefined && accounts.has(account);
  const parts = objects.filter((object) => isOperators(accountOf(object)) || boundAccounts(object).some(isOperators));
  return new Set(parts.flatMap((part) => [idOf(part), ...references(part)]));
}

import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { objectsBeneath } from './edits';
import { invalid } from './errors';

/** The object that a construct stands for: itself, its default child, or the only one beneath it. */
export function soleObject(construct: IConstruct, role: string): ApiObject {
  if (ApiObject.isApiObject(construct)) return construct;
  const { defaultChild, path } = construct.node;
  if (defaultChild) return soleObject(defaultChild, role);
  const objects = objectsBeneath(construct);
  if (objects.length === 1 && objects[0]) return objects[0];
  throw invalid(`${role} must be one Kubernetes object, and ${path} has ${objects.length}.`);
}

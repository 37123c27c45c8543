import * as cdk8s from 'cdk8s';
import type { IConstruct } from 'constructs';
import { graphOf } from '../../synth/graph';
import { renderChart, renderObjects, type Rendered } from '../../synth/render';
import { isChart, Tree } from '../../synth/tree';
import type { Bundle } from '../model/bundle';
import { isList, itemsOf } from '../model/lists';
import type { KubeObject } from '../model/object';

function unpacked({ json, source }: Rendered): Rendered[] {
  return isList(json)
    ? itemsOf(json).flatMap((item) => unpacked({ json: item as KubeObject, source }))
    : [{ json, source }];
}

/** What an app, a chart or any construct declares, for `deploy` and `diff`. Nothing is written. */
export function synthBundle(scope: IConstruct): Bundle {
  const tree = Tree.validated(scope);
  const documents = [
    ...(isChart(scope) ? [] : renderObjects(tree.objectsOf(scope))),
    ...tree.constructs.filter(isChart).flatMap((chart) => renderChart(chart, tree.objectsOf(chart), cdk8s)),
  ].flatMap(unpacked);
  return {
    manifests: documents.map(({ json, source }) => ({ object: json, place: () => source.node.path })),
    dependencies: graphOf(tree, documents).dependencies,
  };
}

export function synthObjects(scope: IConstruct): KubeObject[] {
  return synthBundle(scope).manifests.map(({ object }) => object);
}

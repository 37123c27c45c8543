import { Testing } from 'cdk8s';
import { ShopChart } from './shop-chart';

const synth = (version: string) => Testing.synth(new ShopChart(Testing.app(), 'shop', { version, shards: 2 }));

test('the shop', () => {
  expect(synth('1.0.0')).toMatchSnapshot();
});

test('a new version changes only the shards', () => {
  const before = synth('1.0.0').map((object) => JSON.stringify(object));
  const changed = synth('1.1.0').filter((object) => !before.includes(JSON.stringify(object)));
  expect(changed.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual([
    'StatefulSet/orders-0',
    'StatefulSet/orders-1',
  ]);
});

import { App } from 'keelson';
import { ShopChart } from './shop-chart';

const app = new App();
new ShopChart(app, 'shop', { version: process.env.SHOP_VERSION || '1.0.0', shards: 3 });
app.synth();

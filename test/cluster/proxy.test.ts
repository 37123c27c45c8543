import { proxyFor } from '../../lib/cluster/proxy';

const choose = (server, environment, proxyUrl?) => {
  jest.replaceProperty(process, 'env', environment);
  return proxyFor(new URL(server), proxyUrl)?.href;
};

afterEach(() => jest.restoreAllMocks());

test.each([
  ['api.example.com', '*', true],
  ['api.example.com', 'other.org, EXAMPLE.com', true],
  ['api.example.com', '.example.com', true],
  ['api.example.com', '*.example.com', true],
  ['example.com', '.example.com', false],
  ['badexample.com', 'example.com', false],
  ['example.com', 'example.com:443', true],
  ['example.com:6443', 'example.com:443', false],
  ['example.com', '10.0.0.0/8', false],
  ['10.1.2.3:6443', '10.0.0.0/8', true],
  ['11.1.2.3', '10.0.0.0/8', false],
  ['10.1.2.3', '10.0.0.0/80,2.3', false],
  ['10.1.2.3', '10.1.2.3', true],
  ['[fd00::1]', 'fd00::/8', true],
  ['[fd00::1]', 'fd00::1', true],
  ['[fd00::1]:6443', '[fd00::1]:6443', true],
  ['localhost', '', true],
  ['[::1]', '', true],
])('%s with NO_PROXY=%s goes direct: %s', (host, NO_PROXY, direct) => {
  expect(choose(`https://${host}`, { HTTPS_PROXY: 'proxy:3128', NO_PROXY })).toBe(
    direct ? undefined : 'http://proxy:3128/',
  );
});

test('proxy-url beats the variables, and capitals beat lower case; no other variable counts', () => {
  expect(choose('https://a', { HTTPS_PROXY: 'upper', NO_PROXY: '*' }, 'https://own')).toBe('https://own/');
  expect(choose('https://a', { HTTPS_PROXY: 'upper', https_proxy: 'lower' }, '')).toBe('http://upper/');
  expect(choose('https://a', { https_proxy: 'lower' })).toBe('http://lower/');
  expect(choose('https://a', { HTTP_PROXY: 'plain', ALL_PROXY: 'all' })).toBeUndefined();
});

test('a proxy that is no URL is refused without being quoted', () => {
  expect(() => choose('https://a', {}, 'ftp://ada:hunter2@proxy')).toThrow(
    /^The kubeconfig's proxy-url is not an http, https or socks5 URL\.$/,
  );
});

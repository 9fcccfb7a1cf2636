// Pure: nothing here is looked up or connected to.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeResolved, judgeUrl, webAddress } from '../../src/system/addresses.ts';
import { routeTo } from '../../src/system/route.ts';

const machine = {
  ports: new Set([8787]),
  addresses: ['192.168.1.5', '93.184.1.1', '198.18.0.1', '2a00:1::5', 'fe80::1%en0'],
};
const reach = (text) => judgeUrl(webAddress(text), machine).reach;
const words = (text) => text.split(/\s+/);

test.each(
  words(`127.0.0.1 127.9.9.9 2130706433 0x7f.1 0177.0.0.1 127.1 0 127.0.0.1. ①②⑦.0.0.1 localhost LOCALHOST. a.localhost [::1] [::]
  [::ffff:127.0.0.1] [::127.0.0.1] [::ffff:0:7f00:1] [64:ff9b::7f00:1] [2002:7f00:1::] 192.168.1.5 93.184.1.1 [::ffff:93.184.1.1] [2a00:1::5] [fe80::1]`),
)('%s is this computer', (host) => {
  expect([reach(`http://${host}:8787/`), reach(`http://${host}:8788/`)]).toEqual(['gateway', 'private']);
});

test.each(
  words(`10.0.0.1 172.31.0.1 192.168.1.6 169.254.0.9 100.100.0.9 198.18.0.9 224.0.0.1 255.255.255.255 [fd00::1] [fe80::2] [fec0::1] [ff02::1]
  [64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::] [2001::1] [4000::1] nas nas.local a.internal router.home.arpa`),
)('%s is private', (host) => expect(reach(`http://${host}:8787/`)).toBe('private'));

test.each(
  words('example.test localhost.example.test 93.184.1.2 172.32.0.1 [2a00:1::6] [64:ff9b::5db8:102] [2002:5db8:102::]'),
)('%s is public', (host) => expect(reach(`http://${host}:8787/`)).toBe('public'));

test('every spelling of an IPv4 address is judged alike', () => {
  fc.assert(
    fc.property(fc.constantFrom(0, 10, 93, 100, 127, 169, 172, 192, 240), fc.nat(2 ** 24 - 1), (first, rest) => {
      const hex = (first * 2 ** 24 + rest).toString(16).padStart(8, '0');
      const halves = `${hex.slice(0, 4)}:${hex.slice(4)}`;
      const hosts = [
        `0x${hex}`,
        `${first}.${rest}`,
        `[::ffff:${halves}]`,
        `[64:ff9b::${halves}]`,
        `[2002:${halves}::1]`,
      ];
      expect(new Set(hosts.map((host) => reach(`http://${host}:8787`))).size).toBe(1);
    }),
  );
});

test('only plain web addresses are taken', () => {
  expect(webAddress(' example.test:8080/a#b').href).toBe('https://example.test:8080/a');
  for (const text of ['file:///a', 'javascript:a()', 'ftp://a.test', '', '.', 'a b']) {
    expect(() => webAddress(text)).toThrow('not a web address');
  }
  expect(() => webAddress('https://bank.test@evil.test')).toThrow('evil.test has a user name');
});

test('the worst record counts, and fake IPs are public', () => {
  const judge = (answers, url = 'https://a.test') => judgeResolved(new URL(url), answers, machine);
  expect(judge(['93.184.1.2', '2a00:1::6']).reach).toBe('public');
  expect(judge(['93.184.1.2', 'fd00::1']).reach).toBe('private');
  expect(judge(['10.0.0.1', '::1'], 'http://a.test:8787').reach).toBe('gateway');
  expect(judge(['fc00::9', '198.19.0.9'])).toEqual({ reach: 'public', addresses: ['198.19.0.9'] });
  expect(judge(['198.18.0.1']).reach).toBe('private');
  expect(judge(['198.18.0.9'], 'http://nas.lan').reach).toBe('private');
  expect(judge(['93.184.1.2'], 'http://nas.lan').reach).toBe('private');
  expect(judge(['198.18.0.9'], 'http://a.test:8787').reach).toBe('gateway');
});

test('a proxy is given only what is not known to be private', async () => {
  const proxy = 'http://proxy.test';
  const route = (url, resolve) =>
    routeTo(new URL(url), { machine: () => machine, resolve, proxyFor: () => proxy }, new AbortController().signal);
  const unknown = () => Promise.reject(new Error('unknown'));
  expect(await route('http://a.test', async () => ['10.0.0.1'])).toEqual({ reach: 'private', addresses: ['10.0.0.1'] });
  expect(await route('http://a.test', unknown)).toEqual({ reach: 'public', addresses: [], proxy });
  expect((await route('http://a.test:8787', async () => ['93.184.1.2'])).reach).toBe('gateway');
  await expect(route('http://nas.local', unknown)).rejects.toThrow('unknown');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/config/secrets.ts';
import { MASK } from '../../src/i18n/mask.ts';
import { API_KEY, BOT_TOKEN, open } from './support.ts';

test('masks what the schema marks as secret, and nothing else in the config', () => {
  const { secrets } = open({
    providers: {
      anthropic: { apiKey: API_KEY, baseUrl: 'https://relay.test/anthropic', proxy: 'http://someone:pw@p.test' },
    },
    channels: { telegram: { token: BOT_TOKEN, allowFrom: [123456789], proxy: 'http://me:p%40ssword1@p.test' } },
    notify: {
      targets: {
        feishu: { url: 'https://f.test/open-apis/bot/v2/hook/hook-id-one', secret: 'signing-secret' },
        dingtalk: { url: 'https://d.test/robot/send?access_token=robot-token', secret: 'SECx' },
        wecom: { url: 'https://w.test/cgi-bin/webhook/send?key=robot-key-3' },
      },
    },
  }).store;
  const hidden = [
    API_KEY,
    BOT_TOKEN,
    'someone:pw',
    'p@ssword1',
    'hook-id-one',
    'signing-secret',
    'robot-token',
    'robot-key-3',
  ];
  expect(hidden.map((secret) => secrets.mask(`<${secret}>`))).toEqual(hidden.map(() => `<${MASK}>`));
  const ordinary = 'https://relay.test/anthropic /open-apis/bot/v2/hook/ robot/send 123456789 SECx pw';
  expect(secrets.mask(ordinary)).toBe(ordinary);
});

test('judges the values in .env by name and by look', () => {
  const hidden = { DB_PASSWORD: 'correct horse', OTHER: 'q8Zr41LmT0vXb27KpW', SIGN_KEY: '/9Zr41LmT0vXb27KpWaa+c=' };
  const shown = {
    WORKSPACE: '/srv/build0123456789abcdef',
    SSH_KEY: '~/.ssh/id_ed25519',
    MODEL: 'claude-sonnet-4-5-20250929',
    OWNER: '1234567890123456789',
    MAX_TOKENS: '100000000',
    SITE: 'https://example.test/documents',
  };
  const lines = Object.entries({ ...hidden, ...shown, DB: 'postgres://app:db-password@db.test/app' });
  const { secrets } = open('{}', { dotenv: lines.map((pair) => pair.join('=')).join('\n') }).store;
  for (const value of [...Object.values(hidden), 'db-password']) expect(secrets.mask(value)).toBe(MASK);
  for (const value of Object.values(shown)) expect(secrets.mask(value)).toBe(value);
});

test('a replaced secret stays masked', () => {
  const { store, save } = open({ providers: { anthropic: { apiKey: 'the-old-key' } } });
  save({ providers: { anthropic: { apiKey: 'the-old-key-renewed' } } });
  store.refresh();
  expect(store.secrets.mask('the-old-key the-old-key-renewed')).toBe(`${MASK} ${MASK}`);
});

test('masks a secret as it is spelled in addresses and JSON', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 6 }), (middle) => {
      const secret = `k${middle}k`;
      const secrets = new Secrets();
      secrets.learn([secret]);
      expect(secrets.mask(`${secret} ${encodeURIComponent(secret)}`)).toBe(`${MASK} ${MASK}`);
      expect(secrets.mask(JSON.stringify(secret))).toBe(`"${MASK}"`);
      expect(secrets.mask(JSON.stringify(JSON.stringify(secret)))).toBe(`"\\"${MASK}\\""`);
    }),
  );
});

test('commands get no secret, but keep their proxy, their home and their own tools', () => {
  const kept = {
    HOME: '/home/administrator',
    HTTPS_PROXY: 'http://me:administrator@p.test:8080',
    GH_TOKEN: 'ghp_mine',
  };
  const env = {
    ...kept,
    MINE: API_KEY,
    HEADER: `Bearer ${API_KEY}`,
    OPENAI_API_KEY: 'short',
    LARK_APP_SECRET: 'lark-secret',
  };
  const { secrets } = open({ providers: { anthropic: { apiKey: '${MINE}' } } }, { env }).store;
  expect(secrets.scrub(env)).toEqual(kept);
  expect(secrets.mask(`${kept.HTTPS_PROXY} lark-secret`)).toBe(`http://${MASK}@p.test:8080 ${MASK}`);
});

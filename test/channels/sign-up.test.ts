import { readFileSync } from 'node:fs';
import { encode } from 'uqr';
import { describe, expect, test } from 'vitest';
import { EDITIONS, loginToFeishu } from '../../src/channels/feishu/login.ts';
import { loginToQq } from '../../src/channels/qq/login.ts';
import { FakeFeishuSignUp, FakeQqSignUp } from '../fakes/sign-up.ts';
import { eventually, sleep } from '../support/util.ts';

const BOT = { appId: '102000001', secret: 'the-new-secret', owner: 'scanner' };
const KEYS = { appId: BOT.appId, secret: BOT.secret };

/** Each code that is shown is scanned in the next of these ways. */
function screenOn(fake, ...scans) {
  const screen = { shown: [], said: [], say: ({ en }) => screen.said.push(en) };
  screen.showCode = (address) => {
    screen.shown.push(address);
    if (scans.length > 0) fake.scan(address, scans.shift());
  };
  return screen;
}

describe('Feishu', () => {
  async function prepare(bot = BOT) {
    const fake = await FakeFeishuSignUp.start(bot);
    const editions = {
      feishu: { ...EDITIONS.feishu, loginRoot: fake.url },
      lark: { ...EDITIONS.lark, loginRoot: await fake.listen('lark') },
    };
    return { fake, login: (screen, apiRoot = EDITIONS.feishu.apiRoot) => loginToFeishu({ apiRoot }, screen, editions) };
  }

  test('an outage and an expired code are outlasted, and the code asks for what the manual lists, within 80 columns', async () => {
    const { fake, login } = await prepare();
    fake.faults.push(502, { error: 'authorization_pending' });
    const screen = screenOn(fake, { error: 'expired_token' }, {});
    expect(await login(screen)).toEqual({ settings: KEYS, owner: 'scanner' });
    expect(screen.said).toEqual(['The QR code has expired.']);
    expect(encode(screen.shown[0], { border: 2 }).size).toBeLessThanOrEqual(80);

    const [, table] = /## Permissions\n\n(.*?)\n\n/s.exec(readFileSync('docs/chat-apps/feishu.md', 'utf8'));
    const listed = table.match(/(?<=`)[a-z]+:[^`]+/g).filter((scope) => scope !== 'im:message.group_msg');
    expect(new Set(fake.granted.scopes.tenant)).toEqual(new Set([...listed, 'application:app_slash_command:write']));
  });

  test("the scanner's edition decides the API's address, unless that is a relay", async () => {
    const { fake, login } = await prepare({ ...BOT, owner: undefined });
    const settingsAfter = async (brand, apiRoot) => (await login(screenOn(fake, { brand }), apiRoot)).settings;
    expect(await settingsAfter('lark')).toEqual({ ...KEYS, apiRoot: EDITIONS.lark.apiRoot });
    expect(await settingsAfter('feishu', EDITIONS.lark.apiRoot)).toEqual({ ...KEYS, apiRoot: EDITIONS.feishu.apiRoot });
    expect(await login(screenOn(fake, { brand: 'lark' }), 'https://relay.example')).toEqual({ settings: KEYS });
  });

  test('a denial ends it, and so do three expired codes', async () => {
    const { fake, login } = await prepare();
    await expect(login(screenOn(fake, { error: 'access_denied' }))).rejects.toThrow('declined');
    const expired = Array(3).fill({ error: 'expired_token' });
    await expect(login(screenOn(fake, ...expired))).rejects.toThrow('nodgate login feishu');
  });

  test('it slows down when it is asked to, and stops when the person gives up', async () => {
    const { fake, login } = await prepare();
    const stop = new AbortController();
    fake.faults.push({ error: 'slow_down' });
    const waiting = login(Object.assign(screenOn(fake), { signal: stop.signal }));
    await eventually('the poll', () => fake.faults.length === 0);
    await sleep(5000 * fake.intervalSeconds);
    stop.abort();
    await expect(waiting).rejects.toThrow('aborted');
  });
});

describe('QQ', () => {
  async function prepare(bot = BOT) {
    const fake = Object.assign(await FakeQqSignUp.start(bot), { gapMs: 10 });
    return { fake, login: (...scans) => loginToQq({ loginRoot: fake.url }, screenOn(fake, ...scans), fake.gapMs) };
  }

  test('an outage and an expired code are outlasted, and the secret is decrypted', async () => {
    const { fake, login } = await prepare();
    fake.faults.push(502, ...[0, 1].map((status) => ({ retcode: 0, data: { status } })));
    expect(await login({ status: 3 }, {})).toEqual({ settings: KEYS, owner: 'scanner' });
    expect(new Set([...fake.codes.values()].map(({ key }) => key.toString('hex'))).size).toBe(2);
  });

  test('the owner may be missing, but a changed secret and a refusal end it', async () => {
    const { fake, login } = await prepare({ ...BOT, owner: '' });
    expect(await login({})).toEqual({ settings: KEYS });
    await expect(login({ badTag: true })).rejects.toThrow('could not be read');
    fake.faults.push({ retcode: 30012, msg: 'too many bots' });
    await expect(login()).rejects.toThrow('30012 too many bots');
  });
});

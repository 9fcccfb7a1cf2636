import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loginToWechat } from '../../../src/channels/wechat/login.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { ANN, FakeWechat } from '../../fakes/wechat.ts';

// The second between two polls is not waited for.
vi.mock('node:timers/promises', async (original) => {
  const real = await original();
  return { ...real, setTimeout: (ms) => real.setTimeout(Math.min(ms, 5)) };
});

describe('the steps of a login', () => {
  function run(wechat, steps, { settings, typed = [] } = {}) {
    wechat.login.steps = steps;
    const shown = [];
    const screen = {
      showCode: (content) => shown.push(content),
      say: (text) => shown.push(text.en),
      ask: async (question) => shown.push(question.en) && typed.shift(),
    };
    const config = configSchema.parse({ channels: { wechat: { apiRoot: wechat.url, ...settings } } });
    return Object.assign(loginToWechat(config.channels.wechat, screen), { shown });
  }

  test('it outlasts an outage, an expiry, a redirect and a wrong PIN', async () => {
    const wechat = await FakeWechat.start();
    const other = await wechat.anotherHost();
    const faults = [502];
    wechat.intercept = (method) => (method === 'get_qrcode_status' ? faults.shift() : undefined);
    const redirect = { status: 'scaned_but_redirect', redirect_host: new URL(other).host };
    const steps = ['wait', {}, 'expired', redirect, 'scaned_need_verifycode', 'scaned', 'scaned', 'confirmed'];
    const login = run(wechat, steps, { settings: { cdnRoot: other }, typed: ['1111', 'oops', ' ４８２１ '] });

    expect(await login).toEqual({
      settings: { token: wechat.token, botId: wechat.botId, apiRoot: wechat.url },
      owner: ANN,
    });
    expect(wechat.login.pinsTried).toEqual(['1111', '4821']);
    const lines = [/qrcode=1/, /expired/, /qrcode=2/, /Type the digits/, /not right/, /not right/, /Scanned/];
    expect(login.shown).toEqual(lines.map((line) => expect.stringMatching(line)));
  });

  test('it gives up after three codes, or eight minutes', async () => {
    const wechat = await FakeWechat.start();
    const login = run(wechat, ['expired', 'verify_code_blocked', 'expired']);
    await expect(login).rejects.toThrow(/not completed/);
    expect(login.shown).toContain('The digits were wrong too many times.');
    expect(wechat.login.codes).toHaveLength(3);

    onTestFinished(() => vi.useRealTimers());
    const dawdle = () => vi.setSystemTime(Date.now() + 8 * 60_000) && 'wait';
    await expect(run(wechat, [dawdle])).rejects.toThrow(/not completed/);
    expect(wechat.login.codes).toHaveLength(4);
  });

  test('a token that is still bound stays, and a bot that is bound without one is explained', async () => {
    const wechat = await FakeWechat.start();
    expect(await run(wechat, ['binded_redirect'], { settings: { token: wechat.token } })).toBeUndefined();
    await expect(run(wechat, ['binded_redirect'])).rejects.toThrow(/Unbind/);
    expect(wechat.login.codes).toEqual([[wechat.token], []]);
  });

  test('a foreign host is neither polled nor saved, and costs no token', async () => {
    const wechat = await FakeWechat.start();
    const foreign = await wechat.anotherHost();
    const redirect = { status: 'scaned_but_redirect', redirect_host: new URL(foreign).host };
    await expect(run(wechat, [redirect])).rejects.toThrow(/not one of WeChat's/);
    const { settings } = await run(wechat, [{ status: 'confirmed', baseurl: foreign }]);
    expect(settings).toEqual({ token: wechat.token, botId: wechat.botId });
  });

  test('the wechaty back end is pointed to its own login', async () => {
    const wechat = await FakeWechat.start();
    await expect(run(wechat, [], { settings: { backend: 'wechaty', puppet: 'x' } })).rejects.toThrow(/nodgate start/);
  });
});

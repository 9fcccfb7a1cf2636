import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loginToWechat } from '../../../src/channels/wechat/login.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { ANN, BOB, FakeWechat } from '../../fakes/wechat.ts';
import { Machine } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

// The second between two polls is not waited for, except by the real process.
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
    return Object.assign(loginToWechat(config, screen), { shown });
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

describe('nodgate login wechat', () => {
  async function prepare(...steps) {
    const [wechat, machine] = [await FakeWechat.start(), new Machine()];
    const path = join(machine.home, 'config.json');
    wechat.login.steps = steps;
    machine.configure({ channels: { wechat: { apiRoot: wechat.url } } });
    const login = async (input = '', env = {}) => {
      const run = machine.spawn(['login', 'WeChat'], { stdin: 'pipe', env });
      run.child.stdin.end(input);
      return { code: await run.exited, output: run.output };
    };
    return { wechat, machine, path, login };
  }

  test('it takes the PIN and keeps the rest of the file, and a running gateway then answers the scanner', async () => {
    const { wechat, machine, path, login } = await prepare('need_verifycode', 'confirmed');
    machine.env.FRIEND = BOB;
    const section = `{\n    "apiRoot": "${wechat.url}", // A relay.\n    "allowFrom": "\${FRIEND}"\n  }`;
    machine.write(path, `// Mine.\n{ "channels": {\n  "wechat": ${section}\n} }\n`);
    await machine.start();
    await eventually('the advice to log in', () => machine.log.includes('nodgate login wechat'));
    const { code, output } = await login('1111\n4821\n');

    expect(code).toBe(0);
    expect(output).toContain(renderUnicodeCompact(/https:\S+/.exec(output)[0], { border: 2 }));
    expect(output).toMatch(/Type the digits.*not right.*You are an owner.*Nodgate is running/s);
    expect(output + machine.log).not.toContain(wechat.token);
    expect(machine.read(path)).toMatch(/^\/\/ Mine\..*\/\/ A relay\..*"\$\{FRIEND\}",\s+"o9ann@im\.wechat"/s);
    expect(machine.read(path)).not.toContain('sendsPerMessage');
    expect(statSync(path).mode & 0o777).toBe(0o600);
    wechat.say('/owners');
    await wechat.sees(`wechat:${ANN} · from the config`);
  });

  test('scanning again, in Chinese, revives a dead login and lists the owner once', async () => {
    const { wechat, machine, path, login } = await prepare('confirmed');
    machine.configure({ channels: { wechat: wechat.config } });
    await machine.start();
    wechat.revoke();
    await eventually('the advice to scan again', () => machine.log.includes('scan again'));
    expect((await login('', { LANG: 'zh_CN.UTF-8' })).output).toMatch(/请用微信扫码.*登录成功/s);

    expect(JSON.parse(machine.read(path)).channels.wechat).toEqual(wechat.config);
    wechat.say('/owners');
    await wechat.sees(`wechat:${ANN} · from the config`);
  });

  test('no code is shown while the config cannot be saved', async () => {
    const { wechat, machine, path } = await prepare('confirmed');
    const run = machine.spawn(['login', 'wechat']);
    // In the way of the draft that a save begins with, which stops even root.
    mkdirSync(`${path}.${run.child.pid}.tmp`);
    expect(await run.exited).toBe(1);
    expect(run.output).toContain('could not be saved');
    expect(wechat.calls).toEqual([]);
  });

  test('a token outlives a config that breaks during the scan', async () => {
    const { wechat, machine, path, login } = await prepare(() => machine.write(path, '{ "lang') ?? 'confirmed');
    const rescued = join(machine.home, 'login-wechat.json');
    expect(await login()).toEqual({ code: 1, output: expect.stringContaining(`kept in ${rescued}`) });
    expect(JSON.parse(machine.read(rescued)).channels.wechat).toMatchObject({ token: wechat.token, allowFrom: [ANN] });
    expect(statSync(rescued).mode & 0o777).toBe(0o600);
  });

  test('an input that ends before the PIN, and a channel with no login, are explained', async () => {
    const { machine, login } = await prepare('need_verifycode');
    expect(await login()).toEqual({ code: 1, output: expect.stringContaining('Run this in a terminal') });
    const run = machine.spawn(['login', 'telegram']);
    expect(await run.exited).toBe(1);
    expect(run.output).toContain('nodgate login wechat');
  });
});

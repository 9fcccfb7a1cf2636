import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { describe, expect, test } from 'vitest';
import { ANN, BOB, FakeWechat } from '../../fakes/wechat.ts';
import { Machine } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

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

import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { FakeAgent } from '../fakes/acp.ts';
import { FakeDingtalk } from '../fakes/dingtalk.ts';
import { FakeDiscord } from '../fakes/discord.ts';
import { FakeFeishu } from '../fakes/feishu.ts';
import { FakeOnebot } from '../fakes/onebot.ts';
import { FakeOpenAI } from '../fakes/openai.ts';
import { FakeQq } from '../fakes/qq.ts';
import { FakeWechat } from '../fakes/wechat.ts';
import { FakeWecom } from '../fakes/wecom.ts';
import { World } from '../support/gateway.ts';
import { listen, replyJson } from '../support/util.ts';
import { deadAddress, newMachine, run } from './support.ts';

async function doctor(machine, env) {
  const result = await run(machine, ['doctor'], env);
  if (process.env.SHOW_SCREENS) console.log(result.output);
  return result;
}

function snapshot(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => {
    const stat = statSync(join(folder, name));
    return [name, stat.mode, stat.isFile() && readFileSync(join(folder, name), 'base64')];
  });
}

test('an empty home is no fault, and is not made', async () => {
  const machine = await newMachine();
  const { code, output } = await doctor(machine);
  expect(output).toMatch(/! Model: .*practice model/);
  expect(output).toMatch(/full power.*sandbox\.commands/);
  expect([code, readdirSync(machine.root)]).toEqual([0, ['project']]);
});

test('it asks a running gateway, and otherwise tests for itself; it spends and changes nothing', async () => {
  const world = await newMachine(await World.start());
  await world.turn();
  expect(await doctor(world)).toEqual({
    code: 0,
    output: expect.stringContaining('✓ Telegram: The gateway is connected'),
  });
  await world.kill('SIGTERM');
  chmodSync(world.home, 0o755);
  const [before, requests] = [snapshot(world.home), world.model.requests.length];
  const { code, output } = await doctor(world);
  for (const line of ['✓ Telegram: The credentials work', '✓ Model anthropic', '✓ Database', `chmod 700 ${world.home}`])
    expect(output).toContain(line);
  expect([code, snapshot(world.home), world.model.requests.length]).toEqual([0, before, requests]);
});

test('every channel tells right credentials from wrong ones, without listening for messages', async () => {
  const machine = await newMachine();
  const fakes = [FakeDingtalk, FakeDiscord, FakeFeishu, FakeOnebot, FakeQq, FakeWechat, FakeWecom];
  const [dingtalk, discord, feishu, onebot, qq, wechat, wecom] = await Promise.all(fakes.map((fake) => fake.start()));
  machine.configure({
    channels: {
      ...{ dingtalk: dingtalk.config, feishu: feishu.config, qq: qq.config, wechat: wechat.config },
      discord: { token: discord.token, apiRoot: discord.url },
      onebot: { token: onebot.token, url: onebot.url },
      wecom: { botId: wecom.botId, secret: wecom.secret, apiRoot: wecom.url },
    },
  });
  const good = await doctor(machine);
  expect([good.code, good.output.match(/credentials work/g).length]).toEqual([0, 6]);
  expect(good.output).toMatch(/· WeCom: .*tested only when/);
  expect(good.output).toMatch(/! Owner: .*discord/);
  expect([wecom.frames, wechat.calls.map(({ method }) => method)]).toEqual([[], ['getconfig']]);
  expect(wechat.refusals.splice(0)).toEqual(['getconfig too early']);

  const [secret, token] = [{ secret: 'wrong-secret-123' }, { token: 'wrong-secret-123' }];
  machine.configure({
    channels: { dingtalk: secret, feishu: secret, qq: secret, wechat: token, discord: token, onebot: token },
  });
  const bad = await doctor(machine, { LANG: 'zh_CN.UTF-8' });
  expect([bad.code, bad.output.match(/^✗/gm).length]).toEqual([1, 6]);
  expect(bad.output).not.toContain('wrong-secret-123');
  for (const fake of [dingtalk, discord, feishu]) expect(fake.refusals.splice(0)).toHaveLength(1);
});

test('each fault has a line, even beside a service that never answers', async () => {
  const world = await newMachine(await World.create());
  const silent = await listen(() => {});
  const date = new Date(Date.now() - 3_600_000).toUTCString();
  const late = await listen((_request, _body, response) => replyJson(response, 200, { data: [] }, { date }));
  const broke = await FakeOpenAI.start('openrouter');
  broke.intercept = () => ({ status: 402, message: `No credit on ${broke.apiKey}` });
  world.configure({
    providers: {
      anthropic: { apiKey: 'wrong-key-123' },
      ollama: { baseUrl: late.url },
      openrouter: { baseUrl: broke.url, apiKey: broke.apiKey },
    },
    defaults: { workspace: '~/gone', model: 'nobody/nothing' },
    channels: { telegram: { apiRoot: silent.url } },
  });
  writeFileSync(
    join(world.home, 'nodgate.db'),
    'This is not a database, though it is long enough to be taken for one.',
  );
  const proxy = `socks5://me:proxy-password@${new URL(await deadAddress()).host}`;
  const { code, output } = await doctor(world, { ALL_PROXY: proxy });
  const lines = [
    /✗ Model anthropic: The key was not/,
    /✗ Model ollama: .*ollama pull/,
    /✗ Model openrouter: .*out of credit/,
    /✗ Model: defaults.model/,
    /✗ Telegram: No answer/,
    /! Proxy: ALL_PROXY.*HTTP proxy/,
    /! Clock: .*ahead/,
    /✗ Project folder: .*~\/gone/,
    /✗ Database: .*backup/,
  ];
  for (const line of lines) expect(output).toMatch(line);
  for (const secret of [broke.apiKey, 'proxy-password', world.telegram.token]) expect(output).not.toContain(secret);
  expect(code).toBe(1);
});

test('a broken config is named by line, and the machine is still checked', async () => {
  const machine = await newMachine();
  machine.write(join(machine.home, 'config.json'), '{\n"langauge": "en",\n"logLevel": "loud"\n}');
  new Sqlite(join(machine.home, 'nodgate.db')).exec('PRAGMA user_version = 999').close();
  const { code, output } = await doctor(machine);
  expect(output).toMatch(/✗ Config: .*line 2.*language.*\n✗ Config: .*line 3/);
  expect(output).toMatch(/✗ Database: .*newer Nodgate/);
  expect(code).toBe(1);
});

test('an engine takes the place of a provider, and one that cannot start is a fault', async () => {
  const [machine, agent] = [await newMachine(), await FakeAgent.start()];
  const broken = { command: 'sh', args: ['-c', 'echo Error: no licence >&2; exit 3'] };
  machine.configure({ engines: { fake: { ...agent.config, asksFirst: true } } });
  const missing = await run(machine, ['init', '--engine', 'claude']);
  expect([missing.code, missing.output]).toEqual([1, expect.stringMatching(/nodgate add claude.*not saved/)]);
  expect((await run(machine, ['init', '--engine', 'fake'])).code).toBe(0);
  const { code, output } = await doctor(machine);
  expect([code, output]).toEqual([0, expect.stringContaining('Engine: fake starts.')]);
  expect(output).not.toContain('practice model');

  machine.configure({ engines: { broken }, agents: { coder: { engine: 'codex' } } });
  const failed = await doctor(machine);
  expect([failed.code, failed.output]).toEqual([1, expect.stringMatching(/broken cannot start.*no licence/)]);
  expect(failed.output).toContain('nodgate add codex');
});

import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FakeAnthropic } from '../fakes/anthropic.ts';
import { FakeDingtalk } from '../fakes/dingtalk.ts';
import { FakeDiscord } from '../fakes/discord.ts';
import { FakeFeishu } from '../fakes/feishu.ts';
import { FakeOnebot } from '../fakes/onebot.ts';
import { call, FakeOpenAI } from '../fakes/openai.ts';
import { startProxy } from '../fakes/proxy.ts';
import { FakeQq } from '../fakes/qq.ts';
import { FakeRobot } from '../fakes/robots.ts';
import { FakeSlack } from '../fakes/slack.ts';
import { FakeTelegram } from '../fakes/telegram.ts';
import { ANN, FakeWechat } from '../fakes/wechat.ts';
import { FakeWecom } from '../fakes/wecom.ts';
import { World } from '../support/gateway.ts';
import { inTerminal } from '../support/terminal.ts';
import { listen, replyJson } from '../support/util.ts';
import { configText, deadAddress, newMachine, run, saved } from './support.ts';

async function skipToFirstAnswer(terminal) {
  for (const question of ['chat app', 'Which folder', 'Tell a group']) await terminal.pick(question, 'Skip');
  await terminal.pick('Start Nodgate', 'Yes');
  await terminal.sees('Ctrl-D leaves');
  await terminal.press('Hello there', 'Enter');
  await terminal.sees('Hello from the model.');
  await terminal.press('C-d');
  await terminal.sees('[exit 0]');
}

describe('in a terminal', () => {
  test('from an empty home to a first answer, past a mistyped key', async (context) => {
    const [machine, model, telegram] = [await newMachine(), await FakeAnthropic.start(), await FakeTelegram.start()];
    const robot = await FakeRobot.start('feishu', { secret: 'signing-secret-123' });
    const terminal = await inTerminal(context, machine, [
      'init',
      '--base-url',
      model.url,
      '--set',
      `apiRoot=${telegram.url}`,
    ]);
    await terminal.pick('Language', 'English');
    await terminal.pick('model come from', 'Claude');
    await terminal.type('API key', 'sk-mistyped-key');
    await terminal.sees('The key was not accepted');
    await terminal.pick('What now', 'Enter it again');
    await terminal.type('API key', ` ${model.apiKey} `);
    await terminal.pick('Which model', 'sonnet');
    await terminal.pick('chat app', 'Telegram');
    await terminal.type('Bot token', telegram.token);
    await terminal.pick('Which folder', 'This one');
    expect(telegram.calls.map(({ method }) => method)).toEqual(['getMe']);
    await terminal.pick('Tell a group', 'Feishu');
    await terminal.type('Webhook', robot.target.url);
    await terminal.type('Signing secret', robot.secret);
    await terminal.type('keyword', '');
    await robot.sees('long task');
    await terminal.pick('Who owns', 'Me');
    telegram.say((await terminal.sees(/\/pair \d{8}/))[0]);
    await terminal.sees('nodgate service install');
    await terminal.pick('Start Nodgate', 'Yes');
    await terminal.sees('started home');
    model.script('Hello there', 'Hello from the model.');
    telegram.say('Hello there');
    await telegram.sees('Hello from the model.');
    await terminal.press('C-c');
    await terminal.sees('[exit 0]');

    for (const secret of ['sk-mistyped', model.apiKey, telegram.token, robot.token, robot.secret])
      expect(terminal.screen).not.toContain(secret);
    expect(saved(machine).defaults).toEqual({
      model: expect.stringMatching(/^anthropic\/.*sonnet/),
      workspace: '~/project',
    });
    expect(statSync(`${machine.home}/config.json`).mode & 0o777).toBe(0o600);
  });

  test('in Chinese: a relay behind a proxy, a QR code, and a first answer', async (context) => {
    const [machine, model, wechat] = [await newMachine(), await FakeOpenAI.start(), await FakeWechat.start()];
    const proxy = await startProxy(model.url);
    wechat.login.steps = ['need_verifycode', 'confirmed'];
    const terminal = await inTerminal(context, machine, ['init', '--set', `apiRoot=${wechat.url}`]);
    await terminal.pick('Language', '中文');
    await terminal.pick('哪家的模型', 'OpenAI 接口');
    await terminal.type('API 地址', await deadAddress());
    await terminal.type('API 密钥', model.apiKey);
    await terminal.pick('接下来', '使用代理');
    await terminal.type('代理地址', new URL(proxy.url).host);
    await terminal.pick('哪个模型', 'deepseek');
    await terminal.pick('聊天应用', '微信');
    await terminal.type('数字', wechat.login.pin);
    await terminal.pick('哪个文件夹', '输入路径');
    await terminal.type('文件夹路径', '～/新项目');
    await terminal.pick('要创建吗', '是');
    await terminal.pick('群机器人', '跳过');
    await terminal.pick('现在启动', '是');
    await terminal.sees('started home');
    model.script('你好', '你好，我在。');
    wechat.say('你好');
    await wechat.sees('你好，我在。');
    await terminal.press('C-c');
    await terminal.sees('[exit 0]');
    expect(terminal.screen).toContain('█');
    expect(saved(machine)).toMatchObject({
      language: 'zh',
      defaults: { workspace: '~/新项目' },
      channels: { wechat: { allowFrom: [ANN] } },
    });
  });

  test.for([
    ['feishu', 'Feishu', FakeFeishu, { appId: 'App ID', secret: 'App Secret' }],
    ['dingtalk', 'DingTalk', FakeDingtalk, { appId: 'Client ID', secret: 'Client Secret' }],
    ['qq', 'QQ bot', FakeQq, { appId: 'AppID', secret: 'AppSecret' }],
    ['discord', 'Discord', FakeDiscord, { token: 'Bot token' }],
    ['slack', 'Slack', FakeSlack, { token: 'Bot token', appToken: 'App-level token' }],
    ['onebot', 'OneBot', FakeOnebot, { token: 'Token' }],
  ])('%s is asked for, tested and saved', async ([channel, label, Fake, questions], context) => {
    const [machine, fake] = [await newMachine(), await Fake.start()];
    const address = channel === 'onebot' ? `url=${fake.url}` : `apiRoot=${fake.config?.apiRoot ?? fake.url}`;
    const terminal = await inTerminal(context, machine, ['init', '--set', address]);
    await terminal.pick('Language', 'English');
    await terminal.pick('model come from', 'Skip');
    await terminal.pick('chat app', label);
    if (['feishu', 'qq'].includes(channel)) await terminal.pick('Which bot', 'Type the keys');
    if (channel === 'onebot') await terminal.type('WebSocket address', '');
    for (const [key, question] of Object.entries(questions)) await terminal.type(question, fake[key]);
    await terminal.asks('Which folder');
    expect(terminal.screen).toContain('The credentials work');
    for (const key of Object.keys(questions)) expect(saved(machine).channels[channel][key]).toBe(fake[key]);
  });

  test('a running Ollama and no chat app lead to the terminal chat', async (context) => {
    const [machine, model] = [await newMachine(), await FakeOpenAI.start('ollama')];
    model.apiKey = 'none';
    model.script('Hello there', 'Hello from the model.');
    const terminal = await inTerminal(context, machine, ['init'], { OLLAMA_HOST: new URL(model.url).origin });
    await terminal.pick('Language', 'English');
    await terminal.pick('model come from', 'Ollama');
    await terminal.type('Which model', '');
    await skipToFirstAnswer(terminal);
  });

  test.for([
    ['gemini', 'Gemini', 'gemini/gemini-3.8-flash'],
    ['llamacpp', 'llama.cpp', 'llamacpp/Qwen3 8B.gguf'],
  ])('%s is asked for, and then finishes a tool call', async ([preset, label, id], context) => {
    const [machine, model] = [await newMachine(), await FakeOpenAI.start(preset)];
    const isLocal = preset === 'llamacpp';
    if (isLocal) model.apiKey = 'none';
    model.script('Hello there', call('list_dir', { path: '.' }), 'Hello from the model.');
    const flags = isLocal ? [] : ['--base-url', model.url];
    const terminal = await inTerminal(context, machine, ['init', '--language', 'en', ...flags]);
    await terminal.pick('model come from', label);
    if (isLocal) {
      await terminal.asks('API address');
      await terminal.press('C-u');
      await terminal.type('API address', model.url);
    }
    await terminal.type('API key', isLocal ? '' : model.apiKey);
    await terminal.type('Which model', '');
    await skipToFirstAnswer(terminal);
    expect(saved(machine).defaults.model).toBe(id);
  });

  test('offers what the machine has, and Ctrl-C keeps it', async (context) => {
    const [machine, model] = [await newMachine(), await FakeAnthropic.start()];
    const ollama = await listen((_request, _body, response) =>
      replyJson(response, 200, { data: [{ id: 'qwen3:8b' }] }),
    );
    const env = {
      OLLAMA_HOST: new URL(ollama.url).host,
      ANTHROPIC_API_KEY: model.apiKey,
      ANTHROPIC_BASE_URL: model.url,
    };
    const terminal = await inTerminal(context, machine, ['init', '--language', 'en'], env);
    expect(await terminal.asks('model come from')).toContain('Ollama · running');
    await terminal.pick('model come from', 'key found in ANTHROPIC_API_KEY');
    await terminal.pick('Which model', 'opus');
    await terminal.asks('chat app');
    await terminal.press('C-c');
    await terminal.sees(/What was done is saved[\s\S]*\[exit 130\]/);
    expect(saved(machine).providers).toEqual({ anthropic: { apiKey: `\${ANTHROPIC_API_KEY}` } });
    expect(saved(machine).defaults.model).toContain('opus');
  });

  test('Ctrl-C while it waits for the code leaves no gateway behind', async (context) => {
    const world = await newMachine(await World.create({ channels: { telegram: { allowFrom: [] } } }));
    const terminal = await inTerminal(context, world, ['init', '--language', 'zh']);
    for (const question of ['哪家的模型', '聊天应用', '哪个文件夹', '群机器人']) await terminal.type(question, '');
    await terminal.pick('所有者', '是我');
    await terminal.sees('正在等待');
    await terminal.press('C-c');
    await terminal.sees(/已中止[\s\S]*\[exit 130\]/);
    expect((await run(world, ['pair'])).output).toContain('没有在运行');
  });

  test('beside a running gateway it changes only what is asked, and tells of a wrong secret', async (context) => {
    const [world, wecom] = [await newMachine(await World.create()), await FakeWecom.start()];
    world.env.MY_KEY = world.model.apiKey;
    const text = configText(world).replace(`"${world.model.apiKey}",`, `"\${MY_KEY}", // mine`);
    world.write(`${world.home}/config.json`, text);
    for (const agent of ['claude', 'agents'])
      world.write(`../.${agent}/skills/review/SKILL.md`, '---\nname: review\ndescription: Reviews\n---');
    await world.start();
    const terminal = await inTerminal(context, world, ['init', '--set', `apiRoot=${wecom.url}`]);
    await terminal.pick('Language', 'English');
    await terminal.pick('model come from', 'Claude');
    await terminal.type('Enter keeps', '');
    await terminal.pick('Which model', 'sonnet');
    await terminal.pick('chat app', 'WeCom');
    await terminal.type('Bot ID', wecom.botId);
    await terminal.type('Secret', 'not-the-secret');
    await terminal.pick('Which folder', 'Keep');
    await terminal.pick('.claude/skills too', 'Yes');
    await terminal.pick('.agents/skills too', 'No');
    await terminal.pick('Tell a group', 'Skip');
    await terminal.pick('Who owns', 'Me');
    await terminal.sees('WeCom does not accept');
    await terminal.pick('What now', 'credentials again');
    await terminal.type('Bot ID', '');
    await terminal.type('Secret', wecom.secret);
    await terminal.sees('Waiting');
    await terminal.press('Enter');
    await terminal.sees(/Not paired yet[\s\S]*is running[\s\S]*\[exit 0\]/);
    expect(configText(world)).toContain(`"\${MY_KEY}", // mine`);
    expect(configText(world)).not.toContain(world.model.apiKey);
    expect(configText(world)).toContain(wecom.secret);
    expect(configText(world).match(/~\/\.\w+\/skills/g)).toEqual(['~/.claude/skills']);
    expect(wecom.takeRefusals()).toContain(853000);
    await world.turn();
  });
});

describe('with flags', () => {
  test('sets everything up, swallows no message, and a second run changes nothing', async () => {
    const [machine, model, telegram] = [await newMachine(), await FakeOpenAI.start(), await FakeTelegram.start()];
    const robot = await FakeRobot.start('wecom');
    machine.env.BOT = telegram.token;
    model.script('Early', 'Still here.');
    telegram.say('Early');
    const args = [
      ...['init', '--provider', 'deepseek', '--api-key', model.apiKey, '--base-url', model.url],
      ...['--channel', 'telegram', '--set', `token=\${BOT}`, '--set', `apiRoot=${telegram.url}`, '--owner', '1001'],
      ...['--workspace', 'project', '--robot', 'wecom', '--robot-url', robot.target.url],
    ];
    expect(await run(machine, args)).toMatchObject({ code: 0 });
    const first = configText(machine);
    expect(first).not.toContain(telegram.token);
    expect(await run(machine, args)).toMatchObject({ code: 0 });
    expect(configText(machine)).toBe(first);
    await machine.start();
    await telegram.sees('Still here.');
  });

  test('a step that fails is not saved unless the test is waived, and the rest is', async () => {
    const [machine, model] = [await newMachine(), await FakeOpenAI.start()];
    const args = [
      'init',
      '--provider',
      'relay',
      '--base-url',
      model.url,
      '--api-key',
      'wrong-key-123',
      '--workspace',
      'project',
    ];
    expect(await run(machine, args)).toEqual({ code: 1, output: expect.stringContaining('key was not accepted') });
    expect(saved(machine)).toEqual({ defaults: { workspace: '~/project' } });
    expect((await run(machine, [...args, '--no-test'])).code).toBe(0);
    expect(saved(machine).providers.relay.apiKey).toBe('wrong-key-123');
  });

  test.for([
    [[], 'no terminal'],
    [['--provider', 'nobody'], 'anthropic, deepseek'],
    [['--provider', 'relay', '--api-key', 'sk-secret-value'], 'baseUrl'],
    [['--provider', 'deepseek', 'sk-secret-value'], 'needs its flag'],
    [['--apikey=sk-secret-value'], '--apikey is unknown'],
    [['--channel', 'wechat'], 'nodgate login wechat'],
    [['--channel', 'telegram', '--set', 'sk-secret-value'], 'key=value'],
    [['--channel', 'telegram'], 'token'],
    [['--workspace', 'project', '--api-key', 'sk-secret-value'], 'needs --provider'],
    [['--owner', '1001'], '--channel'],
    [['--workspace', '.nodgate'], 'closed to the agent'],
    [['--workspace', 'nowhere'], 'no folder'],
  ])('%j is explained, with no wait and no secret shown', async ([args, advice]) => {
    const machine = await newMachine();
    const { code, output } = await run(machine, ['init', ...args]);
    expect(output).toContain(advice);
    expect(output).not.toContain('sk-secret-value');
    expect([code, configText(machine)]).toEqual([1, undefined]);
  });
});

test.each([
  ['gemini', 'gemini/gemini-3.8-flash'],
  ['llamacpp', 'llamacpp/Qwen3 8B.gguf'],
])('flags set up %s, and doctor checks it', async (name, model) => {
  const [machine, fake] = [await newMachine(), await FakeOpenAI.start(name)];
  if (name === 'llamacpp') fake.apiKey = 'none';
  const key = name === 'gemini' ? ['--api-key', fake.apiKey] : [];
  expect(await run(machine, ['init', '--provider', name, '--base-url', fake.url, ...key])).toMatchObject({ code: 0 });
  expect(saved(machine).defaults.model).toBe(model);
  expect((await run(machine, ['doctor'])).output).toContain(`✓ Model ${name}`);
});

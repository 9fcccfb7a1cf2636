// Slash commands, as they read on a phone.
import { describe, expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { held, labelsOf } from './kit.ts';

const HAN = /\p{Script=Han}/u;

// biome-ignore format: a table
const REPLIES = [
  ['/start', 'Tell me what to do', '告诉我要在这台电脑上做什么'],
  ['/help', '/status · Show what is going on', '/status · 查看当前状态'],
  ['/new', 'New session.', '已开始新会话。'],
  ['/stop', 'Nothing is running.', '现在没有正在进行的任务。'],
  ['/retry', 'Nothing is waiting', '没有需要重试的任务'],
  ['/sessions', 'No sessions yet.', '还没有会话。'],
  ['/switch', 'No sessions yet.', '还没有会话。'],
  ['/switch zebra', 'No session matches "zebra"', '没有找到“zebra”'],
  ['/sessions zebra', 'No session matches.', '没有找到相关的会话'],
  ['/export', 'Nothing has been said', '本会话还没有内容'],
  ['/forget', 'Nothing has been said', '本会话还没有内容'],
  ['/status', 'Mode: ask', '模式：询问我批准'],
  ['/jobs', 'No job is running.', '现在没有后台作业。'],
  ['/pending', 'No card', '没有'],
  ['/approve', 'No card', '没有'],
  ['/deny z9zz', 'z9zz', 'z9zz'],
  ['/model', 'Model: Sonnet', '当前模型：Sonnet'],
  ['/model zebra', '"zebra" does not name one model', '“zebra”对应不到'],
  ['/think', 'Thinking: medium', '思考强度：中'],
  ['/think zebra', '"zebra" is not one of the choices', '没有“zebra”这个选项'],
  ['/think off', 'The nearest that Sonnet', '最接近的档位是“低”'],
  ['/mode', 'Mode: ask', '当前模式：询问我批准'],
  ['/mode 替我批准', 'Mode set to auto-edit', '模式已设为替我批准'],
  ['/tools', 'hidden', '隐藏'],
  ['/rules', 'No rules yet.', '还没有规则。'],
  ['/folder', 'Working folder: ~/project', '工作文件夹：~/project'],
  ['/project', 'Project: project', '当前项目：project'],
  ['/project zebra', 'No project is named', '没有名为“zebra”的项目'],
  ['/diff', 'No task of this session has changed', '还没有任务改动过文件'],
  ['/redo', 'nothing to redo', '没有可重做'],
  ['/trust list', 'No project is trusted', '还没有信任任何项目'],
  ['/undo', 'no file change to undo', '没有可撤销的文件修改'],
  ['/plan', 'Plan mode', '计划模式'],
  ['/plan off', 'Plan mode is off', '已退出计划模式'],
  ['/verify', '/verify npm test', '必须通过的命令'],
  ['/team', 'sets a team to work', '让团队开工'],
  ['/btw', 'Add a side question', '顺便问的问题'],
  ['/cost', 'This session: $0.00', '本会话：$0.00'],
  ['/compact', 'nothing to summarise', '还没有可以压缩的对话'],
  ['/agent', 'reviewer · Finds faults', 'reviewer · 审阅'],
  ['/agent zebra', 'No agent is named "zebra"', '没有名为“zebra”的助手'],
  ['/agent Coder', 'Tools: all', '工具：全部'],
  ['/agent delete coder', 'is built in', '是内置助手'],
  ['/agent 默认', 'Agent: default', '当前助手：默认'],
  ['/memory', 'Nothing is remembered', '还没有记忆'],
  ['/knowledge', 'is empty', '知识库是空的'],
  ['/schedules', 'No schedules', '还没有定时任务'],
  ['/inbox', 'is empty', '收件箱是空的'],
  ['/engine', 'Engine: Nodgate', '当前引擎：Nodgate'],
  ['/resume', 'Choose one with /engine', '请先用 /engine'],
  ['/mcp', 'No MCP server', '还没有配置 MCP 服务器'],
  ['/skills', 'built in', '内置'],
  ['/skills list', 'built in', '内置'],
  ['/owners', 'telegram:1001 · from the config', 'telegram:1001 · 来自配置'],
  ['/pair 123', 'an owner already', '已经是所有者'],
  ['/modle', 'There is no command /modle. Did you mean /model?', '没有 /modle 这个命令。是不是想用 /model？'],
];

describe.each(['en', 'zh'])('in %s', (language) => {
  test('every command answers in that language with no model, and the menu and /help list the same ones', async () => {
    const world = await InProcessWorld.start({ language });
    for (const [command, en, zh] of REPLIES) {
      const { text } = await world.reply(command);
      expect.soft(text, command).toContain(language === 'en' ? en : zh);
      expect.soft(HAN.test(text), command).toBe(language === 'zh');
      expect.soft(text, command).not.toMatch(/\*\*|`|\\|undefined|\[object/);
    }
    expect(world.model.requests).toEqual([]);

    const menu = await eventually('the menu', () => world.telegram.menus['']);
    const { text: help } = await world.reply('/help');
    const names = menu.map(({ command }) => `/${command}`).filter((name) => name !== '/help');
    expect(help.match(/^\/\w+/gm)).toEqual(names);
    expect(REPLIES.map(([command]) => command.split(' ')[0])).toEqual(expect.arrayContaining(names));
  });
});

test('a command works in any case and width, and a path is a message', async () => {
  const world = await InProcessWorld.start();
  for (const spelling of ['／status', '/STATUS', '／ｓｔａｔｕｓ', '/status@nodgate_test_bot']) {
    expect((await world.reply(spelling)).text, spelling).toContain('Idle');
  }
  expect((await world.reply('／think　ＨＩＧＨ')).text).toBe('Thinking: high');

  for (const words of ['/tmp/a.log is huge', '/tmp is full', 'stop the web server']) {
    expect((await world.reply(words)).text).toBe('OK.');
    expect(userText(world.model.requests.at(-1)).endsWith(words)).toBe(true);
  }
});

test("the language follows the person's words and app, and a pasted error does not change it", async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { allowFrom: [1001, 1002] } } });
  const speaksChinese = async (from) => HAN.test((await world.reply('/stop', { from })).text);
  await world.reply('帮我看看磁盘', { language: 'en' });
  await world.reply('git status');
  expect(await speaksChinese(1001)).toBe(true);
  await world.reply('please answer me in English');
  expect(await speaksChinese(1001)).toBe(false);

  await world.reply('Error: no such file or directory', { from: 1002, language: 'zh-hans' });
  expect(await speaksChinese(1002)).toBe(true);
});

test('/new begins afresh with the choices made by command, and /sessions and /switch lead back', async () => {
  const world = await InProcessWorld.start();
  await world.reply('about apples');
  for (const command of ['/model opus', '/think high', '/mode auto-edit', '/new']) await world.reply(command);
  await world.reply('about pears');
  const fresh = world.model.requests[1];
  expect(fresh).toMatchObject({ model: expect.stringContaining('opus'), output_config: { effort: 'high' } });
  expect(userText(fresh)).toContain('mode: auto-edit');
  expect(userText(fresh)).not.toContain('apples');

  const list = await world.reply('/sessions');
  expect(list.text).toMatch(/^▶ \w+ about pears.*\n✅ OK\.\n\n\w+ about apples/);
  world.telegram.press(list, 'about apples');
  await world.telegram.sees('Now in: about apples');
  await world.reply('tell me more');
  expect(userText(world.model.requests[2]).match(/apples|pears/g)).toEqual(['apples']);

  expect(labelsOf(await world.reply('/switch about'))).toHaveLength(2);
  expect((await world.reply('/switch PEARS')).text).toContain('Now in: about pears');
  expect((await world.reply('/sessions', { chat: -100500 })).text).toContain('private chat');
});

test('commands work in the middle of a turn, and /new stops it', async () => {
  const world = await InProcessWorld.start();
  const step = held('Too late.');
  world.ask(step);
  await step.reached();
  expect((await world.reply('/status')).text).toContain('Working for');
  expect((await world.reply('/model opus')).text).toContain('once the task in hand ends');
  expect((await world.reply('/new')).text).toContain('was stopped');
  step.release();

  await world.turn();
  expect(world.count('Too late.')).toBe(0);
});

test('/status names the model at work, not only the one chosen for later', async () => {
  const world = await InProcessWorld.start();
  const step = held('Done.');
  world.ask(step);
  await step.reached();
  await world.reply('/model opus');

  expect((await world.reply('/status')).text).toContain('Sonnet');
});

test('words after /new begin the new session, and are not dropped', async () => {
  const world = await InProcessWorld.start();
  await world.reply('about apples');
  await world.reply('/new fix the login page');
  await world.turn();

  expect(userText(world.model.requests.at(-1)).match(/apples|login page/g)).toEqual(['login page']);
});

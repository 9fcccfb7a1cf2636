import { expect, test } from 'vitest';
import { FakeFeishu, OWNER as FEISHU_OWNER } from '../fakes/feishu.ts';
import { FakeQq, OWNER as QQ_OWNER } from '../fakes/qq.ts';
import { FakeFeishuSignUp, FakeQqSignUp } from '../fakes/sign-up.ts';
import { inTerminal } from '../support/terminal.ts';
import { eventually } from '../support/util.ts';
import { newMachine, saved } from './support.ts';

test('init: a declined scan can be made again, and then one scan leads to a first answer', async (context) => {
  const [machine, feishu] = [await newMachine(), await FakeFeishu.start()];
  const signUp = await FakeFeishuSignUp.start({ ...feishu.config, owner: FEISHU_OWNER });
  const addresses = ['--set', `apiRoot=${feishu.url}`, '--set', `loginRoot=${signUp.url}`];
  const terminal = await inTerminal(context, machine, ['init', '--language', 'zh', ...addresses]);
  await terminal.pick('哪家的模型', '跳过');
  await terminal.pick('聊天应用', '飞书');
  await terminal.pick('机器人', '扫码');
  signUp.scan((await terminal.sees(/https\S+ABCD-0000\S+/))[0], { error: 'access_denied' });
  expect(await terminal.asks('接下来')).toContain('手动填写');
  await terminal.pick('接下来', '再试一次');
  signUp.scan((await terminal.sees(/https\S+ABCD-0001\S+/))[0]);
  for (const question of ['哪个文件夹', '群机器人']) await terminal.pick(question, '跳过');
  await terminal.pick('现在启动', '是');
  await eventually('the connection', () => feishu.socket.clients.size > 0);
  feishu.say('/owners');
  await feishu.sees(FEISHU_OWNER);

  expect(terminal.screen).toContain('█');
  expect(terminal.screen).not.toContain(feishu.secret);
  const { appId, secret, url: apiRoot } = feishu;
  const section = { appId, secret, apiRoot, loginRoot: signUp.url, allowFrom: [FEISHU_OWNER] };
  expect(saved(machine).channels).toEqual({ feishu: section });
});

test('login qq: a running gateway takes up the new bot, and a second login says what it would replace', async () => {
  const [machine, qq] = [await newMachine(), await FakeQq.start()];
  const signUp = await FakeQqSignUp.start({ ...qq.config, owner: QQ_OWNER });
  await machine.start();
  const login = machine.spawn([
    'login',
    'QQ',
    '--set',
    `apiRoot=${qq.config.apiRoot}`,
    '--set',
    `loginRoot=${signUp.url}`,
  ]);
  signUp.scan((await eventually('the code', () => /https\S+\n/.exec(login.output)))[0].trim());
  expect(await login.exited).toBe(0);
  expect(login.output).toMatch(/█.*You are an owner.*Nodgate is running/s);
  await eventually('the connection', () => qq.socket.connections > 0);
  qq.say('/owners');
  await eventually('the answer', () => qq.messages.some(({ text }) => text.includes('from the config')));
  expect(login.output + machine.log).not.toContain(qq.secret);
  expect(login.output).not.toContain('takes its place');

  const again = machine.spawn(['login', 'qq']);
  await eventually('the warning', () => /takes its place.*█/s.test(again.output));
});

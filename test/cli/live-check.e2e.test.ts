import { expect, test } from 'vitest';
import { startPlatform } from '../channels/slack/support.ts';
import { startPlatform as startWechat } from '../channels/wechat/support.ts';
import { OWNER as SLACK_OWNER, STRANGER } from '../fakes/slack.ts';
import { Machine, OWNER, World } from '../support/gateway.ts';
import { inTerminal } from '../support/terminal.ts';
import { eventually } from '../support/util.ts';
import { run } from './support.ts';

const printed = (process, pattern) => eventually(String(pattern), () => pattern.exec(process.output));

test('in a terminal and in Chinese, with no gateway running', async (context) => {
  const { slack, config } = await startPlatform();
  const machine = new Machine();
  machine.configure({ language: 'zh', channels: { slack: config } });
  const terminal = await inTerminal(context, machine, ['doctor', '--live']);
  const [, code] = await terminal.sees(/发送：(\d{4})/);
  slack.say(code, { from: STRANGER });
  await slack.allAcknowledged();
  expect(slack.messages).toEqual([]);
  slack.say(code);
  const card = await slack.sees('测试卡片');
  slack.press(card, card.buttons[0].value);
  await slack.sees('随便发');
  slack.say('', { file: slack.messages.find(({ file }) => file).file });
  await terminal.sees('[exit 0]');

  expect(terminal.screen).toContain('10 项通过，0 项失败');
  expect(machine.read(`${machine.home}/live-check-slack.txt`).match(/^✓/gm)).toHaveLength(10);
  expect([card.text, slack.socket.sockets.size]).toEqual(['✅ 测试卡片已答复。', 0]);
  expect(slack.messages.at(-1)).toMatchObject({
    channel: slack.dmWith(SLACK_OWNER),
    text: expect.stringContaining('测试结束'),
  });
});

test('beside a running gateway: other messages are answered, failures show, and the report keeps nothing private', async () => {
  const world = await World.start();
  const { telegram } = world;
  const check = world.spawn(['doctor', '--live', 'Telegram'], { stdin: 'pipe' });
  const [, code] = await printed(check, /chat: (\d{4})/);
  expect(await run(world, ['doctor', '--live'])).toEqual({ code: 1, output: expect.stringContaining('under way') });
  await world.turn();

  const description = `Bad Request: chat ${OWNER} of ${telegram.token} may not have payroll.xlsx`;
  telegram.intercept = (method) => (method === 'sendDocument' ? { code: 400, description } : undefined);
  const start = telegram.say(code);
  await printed(check, /Press a button/);
  telegram.say('2');
  await printed(check, /Send the bot any file/);
  telegram.say('My salary', { document: { name: 'salary.txt', data: Buffer.from('42') } });
  expect(await check.exited).toBe(1);
  telegram.redeliver(start);
  await world.turn();

  expect(world.model.requests).toHaveLength(2);
  expect(check.output).toContain('payroll.xlsx');
  expect(check.output).not.toContain(telegram.token);
  const [, , flags, ...steps] = world.read(`${world.home}/live-check-telegram.txt`).trim().split('\n');
  expect(flags).toMatch(/^proxy=false(, \w+=(true|false))*$/);
  expect(steps).toEqual([
    ...['✓ Connection', '✓ A message to the bot', '✓ Text', '✓ A card'],
    '✗ A button press: no press arrived, only a typed answer',
    '✗ Markdown: sent, but it looks wrong',
    ...['✓ The longest message', '✓ An edit', '✗ A file from the bot: failed (permanent 400)', '✓ A file to the bot'],
  ]);
});

test('a gateway that the check has to start leaves tasks and messages for the next real one', async () => {
  const world = await World.start();
  const { telegram, model } = world;
  model.intercept = () => 'stall';
  const unfinished = world.ask();
  await eventually('the request', () => model.requests.length === 1);
  await world.kill();
  model.intercept = () => undefined;

  const check = world.spawn(['doctor', '--live'], { stdin: 'pipe' });
  const [, code] = await printed(check, /chat: (\d{4})/);
  telegram.say('/status');
  telegram.say(code);
  await printed(check, /Press a button/);
  check.child.kill('SIGINT');
  await check.exited;
  expect(check.output).toContain('answered after "nodgate start"');
  expect([model.requests.length, world.count('Model')]).toEqual([1, 0]);

  await world.start();
  await telegram.sees(unfinished.answer);
  await telegram.sees('Model');
});

test('a wrong name, no owner, a dead token, Enter and Ctrl-C each end it with the reason', async () => {
  const { slack, config } = await startPlatform();
  const machine = new Machine();
  const report = () => machine.read(`${machine.home}/live-check-slack.txt`);
  machine.configure({ channels: { slack: { ...config, allowFrom: [] } } });
  expect((await run(machine, ['doctor', '--live', 'qq'])).output).toContain('nodgate doctor --live slack');
  expect((await run(machine, ['doctor', '--live'])).output).toContain('no owner');

  machine.configure({ channels: { slack: config } });
  slack.fail('auth.test', 'token_revoked');
  expect(await run(machine, ['doctor', '--live'])).toEqual({ code: 1, output: expect.stringContaining('xoxb-') });
  expect(report()).toContain('· Text: not reached');

  const check = machine.spawn(['doctor', '--live'], { stdin: 'pipe' });
  slack.fail('chat.postMessage', 'messages_tab_disabled');
  slack.say((await printed(check, /chat: (\d{4})/))[1]);
  await printed(check, /Press a button/);
  check.child.stdin.write('\n');
  await printed(check, /Send the bot any file/);
  check.child.kill('SIGINT');
  expect(await check.exited).toBe(130);
  expect(report()).toContain('✗ Text: failed (permanent messages_tab_disabled)\n✓ A card\n✗ A button press: no answer');
  expect(report()).toContain('· Markdown: no answer arrived');
});

test('where the send quota runs out, it asks for the code again and goes on', async () => {
  const wechat = await startWechat();
  const machine = new Machine();
  machine.configure({ channels: { wechat: { ...wechat.config, sendsPerMessage: 3 } } });
  const check = machine.spawn(['doctor', '--live']);
  wechat.say((await printed(check, /chat: (\d{4})/))[1]);
  wechat.say((await printed(check, /✓ Text.*chat: (\d{4})/s))[1]);
  await printed(check, /Answer the card/);
  expect(wechat.messages().at(-1).text).toContain('Reply with a number');
  wechat.say('３');
  await printed(check, /Send the bot any file/);
  wechat.say('', { file: { name: 'nodgate-check.txt', data: Buffer.from('Something else') } });
  expect(await check.exited).toBe(1);
  expect(check.output.match(/^✗.*/gm)).toEqual([
    '✗ The longest message: sent, but it looks wrong',
    '✗ A file to the bot: it arrived empty or changed',
  ]);
});

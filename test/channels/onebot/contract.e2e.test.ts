import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeOnebot } from '../../fakes/onebot.ts';
import { eventually } from '../../support/util.ts';
import { keepsTheChannelContract, onPlatform } from '../contract.ts';
import { GROUP, OWNER, STRANGER } from './support.ts';

async function startPlatform() {
  const qq = await FakeOnebot.start();
  return {
    qq,
    channel: 'onebot',
    config: qq.config(OWNER),
    connections: () => qq.greeted.size,
    say: (text, { stranger, file } = {}) =>
      qq.say(file ? [qq.attach('file', file.data, { file: file.name })] : text, { from: stranger ? STRANGER : OWNER }),
    sayUnreadable: () => qq.say([{ type: 'xml', data: { data: '<msg/>' } }]),
    repeat: (event) => qq.emit(event),
    messages: () => qq.messages.filter(({ chat }) => chat === OWNER),
    drop: () => qq.drop(),
  };
}

keepsTheChannelContract('OneBot', startPlatform);

test.each([
  ['behind', -600],
  ['ahead of', 600],
])("a bare y counts only from the second after its card, with QQ's clock %s this machine's", async (_, skew) => {
  const platform = await startPlatform();
  const { qq } = platform;
  qq.clock = Math.floor(Date.now() / 1000) + skew;
  const { machine, model, sees } = await onPlatform(platform);
  model.script('Make it.', call('run_bash', { command: 'touch a' }), 'Made.');
  const { time } = qq.say('Make it.');
  await sees('touch a');
  await qq.reply('/status');

  for (const written of [time - 1, time])
    expect(await qq.reply('y', { extra: { time: written } })).toContain('does not count');
  expect(machine.read('a')).toBeUndefined();
  qq.say('y', { extra: { time: time + 1 } });
  await sees('Made.');
  expect(machine.read('a')).toBe('');
});

test('a talkative task of 30 steps and three approvals takes few messages in a group', async () => {
  const platform = await startPlatform();
  const { qq } = platform;
  const { machine, model } = await onPlatform(platform);
  const steps = Array.from({ length: 30 }, (_, step) => [
    `Step ${step}.`,
    call('run_bash', { command: step % 10 === 9 ? `touch file${step}` : `echo ${step}` }),
  ]);
  model.script('Do it all.', ...steps, 'All done.');
  qq.say('Do it all.', { group: GROUP, mention: true });
  for (const name of ['file9', 'file19', 'file29']) {
    const card = await qq.sees(`touch ${name}`);
    qq.say(/\/approve \w+/.exec(card.text)[0], { group: GROUP });
  }
  await qq.sees('All done.');

  expect(machine.read('file29')).toBe('');
  expect(new Set(qq.messages.map(({ chat }) => chat))).toEqual(new Set([`group:${GROUP}`]));
  expect(qq.messages.length).toBeLessThan(12);
});

test("the account's friends and groups get no line from a bot, and a group can be a guest", async () => {
  const platform = await startPlatform();
  const { qq } = platform;
  const { turn } = await onPlatform(platform, { channels: { onebot: { guests: [`group:${GROUP}`] } } });
  qq.say('Dinner tonight?', { from: STRANGER });
  qq.say('Are you there?', { from: STRANGER, group: 888, mention: true });
  qq.say('I have the number of that group.', { from: GROUP });
  await turn();
  await qq.reply('Hello.', { from: STRANGER, group: GROUP, mention: true });
  expect(qq.messages.map(({ chat }) => chat)).toEqual([OWNER, `group:${GROUP}`]);
});

test('an answer that meets a logout is held, and goes once after the login', async () => {
  const platform = await startPlatform();
  const { qq } = platform;
  const { machine, model, sees, turn } = await onPlatform(platform);
  model.script('Slow one.', () => {
    qq.online = false;
    return 'Here it is.';
  });
  qq.say('Slow one.');
  await eventually('the send to fail', () => machine.log.includes('not sent: The QQ account is logged out'));
  qq.online = true;
  qq.heartbeat();
  await sees('Here it is.');
  await turn();
  expect(qq.messages.map(({ text }) => text)).toEqual(['Here it is.', 'Pong 1.']);
});

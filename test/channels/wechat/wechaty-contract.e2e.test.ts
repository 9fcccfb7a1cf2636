import { expect, test } from 'vitest';
import { eventually } from '../../support/util.ts';
import { keepsTheChannelContract, onPlatform } from '../contract.ts';
import { FakeWechat, installWechaty, OWNER, STRANGER, skipWithoutWechaty } from './wechaty-support.ts';

skipWithoutWechaty();

async function startPlatform() {
  const wechat = await FakeWechat.start();
  return {
    wechat,
    channel: 'wechat',
    config: wechat.config,
    prepare: (machine) => installWechaty(machine.home),
    connections: () => wechat.ready.size,
    say: (text, { stranger, file } = {}) => wechat.say(text, { from: stranger ? STRANGER : OWNER, file }),
    sayUnreadable: () => wechat.say('<msg/>', { type: 16 }),
    repeat: (message) => wechat.tell(message),
    messages: () => wechat.sent.filter(({ chat }) => chat === OWNER),
    drop: () => wechat.drop(),
  };
}

keepsTheChannelContract('WeChat through wechaty', startPlatform);

test('a friend gets no line from the bot and has no file fetched, and an answer waits out a logout', async () => {
  const platform = await startPlatform();
  const { wechat } = platform;
  const { machine, model, sees, turn } = await onPlatform(platform);
  wechat.say('Dinner tonight?', { from: STRANGER });
  wechat.say('', { from: STRANGER, file: { name: 'menu.pdf', data: Buffer.from('noodles') } });
  await turn();
  expect(wechat.sent.map(({ chat }) => chat)).toEqual([OWNER]);
  expect(wechat.fetched).toEqual([]);
  expect(machine.log).toContain(`wechat:${STRANGER}`);

  wechat.outage = 'session expired';
  model.script('Still there?', 'Still here.');
  wechat.say('Still there?');
  await eventually('the send to fail', () => machine.log.includes('session expired'));
  wechat.logout('kicked by the phone');
  await eventually('the answer to be held', () => machine.log.includes('WeChat is not logged in'));
  expect(machine.log).toContain('kicked by the phone');
  wechat.outage = undefined;
  wechat.login();
  await sees('Still here.');
  expect(await machine.kill('SIGTERM')).toBe(0);
});

import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

async function start(changes) {
  const platform = await startPlatform();
  return { wechat: platform.wechat, ...(await onPlatform(platform, changes, new InProcessWorld())) };
}

test('a stale token on a send stops nothing, and an idle session is revived with no restart', async () => {
  const { wechat, turn } = await start();
  let refusals = 1;
  wechat.intercept = (method) => (method === 'sendmessage' && refusals-- > 0 ? { errcode: -14 } : undefined);
  await turn();
  expect(wechat.callsTo('msg/notifystart')).toHaveLength(1);

  wechat.timeOut();
  await turn();
  expect(wechat.messages.map(({ text }) => text)).toEqual(['Pong 1.', 'Pong 2.']);
});

test('a file waits for its question, and a y that follows it still answers the card', async () => {
  const { wechat, machine, model, sees } = await start({ channels: { wechat: { captionWaitSeconds: 60 } } });
  const file = { name: 'a.csv', data: Buffer.from('1,2') };
  model.script('Sum it.', call('run_bash', { command: 'touch sum' }), 'Summed.');
  wechat.say('', { file });
  await eventually('the file to be taken', () => wechat.callsTo('getupdates').length > 1);
  wechat.say('Sum it.');
  await sees('touch sum');
  expect(model.requests).toHaveLength(1);
  expect(userText(model.requests[0])).toMatch(/a\.csv.*Sum it\./s);

  wechat.say('/status');
  await sees('Cards waiting: 1');
  wechat.say('', { file });
  wechat.say('y');
  await eventually('the command to run', () => machine.read('sum') === '');
});

test('a card that may not have arrived is not sent again, takes no bare y, and is answered in another app', async () => {
  const telegram = await FakeTelegram.start();
  const channels = { telegram: { token: telegram.token, apiRoot: telegram.url, allowFrom: [1001] } };
  const { wechat, machine, model, sees } = await start({ channels, forwardHeld: true });
  wechat.restricted = true;
  model.script('Make it.', call('run_bash', { command: 'touch a' }), 'Made.');
  wechat.say('Make it.');
  const card = await telegram.sees('touch a');
  expect(wechat.callsTo('sendmessage')).toHaveLength(1);

  wechat.restricted = false;
  wechat.say('y');
  await sees('may not have reached this chat');
  wechat.say('/status');
  await sees('did not confirm it');
  expect(machine.read('a')).toBeUndefined();
  telegram.press(card, 'Approve');
  await sees('Made.');
});

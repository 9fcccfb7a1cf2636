// Strangers reach nothing, and pairing makes an owner.
import { expect, test } from 'vitest';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

const STRANGER = 666;

test('a stranger gets one line with their id, even across a restart, and reaches no model, file or command', async () => {
  const world = await InProcessWorld.start();
  const from = STRANGER;
  const modes = await world.reply('/mode', { chat: -100500 });
  expect((await world.reply('hello', { from, language: 'zh-hans' })).text).toContain(`你的 ID 是 ${STRANGER}`);
  await world.restart('SIGTERM');
  world.telegram.say('/status', { from });
  world.telegram.say('/pair 00000000', { from });
  world.telegram.say('read this', { from, document: { name: 'a.txt', data: Buffer.from('a') } });
  world.telegram.say('hello', { from, chat: -100500, mention: true });
  const press = world.telegram.press(modes, 'full-auto', { from });
  await eventually('the press to be answered', () => press.answered);

  expect(press.toast).toContain('只有所有者');
  expect((await world.reply('/status', { chat: -100500 })).text).toContain('Mode: ask');
  expect(world.telegram.messages).toHaveLength(3);
  expect(world.telegram.calls.map(({ method }) => method)).not.toContain('getFile');
  expect(world.model.requests).toEqual([]);
});

import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { OWNER } from '../../support/gateway.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';

const MIA = { from: 2002, name: 'Mia' };
const OTHER_MIA = { from: 2003, name: 'mia' };
const IN_GROUP = { chat: -500, mention: true };

const start = () => InProcessWorld.start({ channels: { telegram: { guests: [MIA.from, OTHER_MIA.from] } } });
const keep = (title) => call('send_to_inbox', { title, text: `Body of ${title}` });
const send = (chat, text = 'Lunch is at noon') => call('send_message', { chat, text });

test("the inbox keeps and forwards, asks before a guest's item, and is read in private", async () => {
  const world = await start();
  await world.turn(keep('First'), keep('Second'));
  const second = await world.telegram.sees('Body of Second', { chat: OWNER });
  const guests = world.turnOf(MIA, keep('Hello'));
  const card = await world.card('Body of Hello');
  expect(world.count('📥 Hello')).toBe(0);
  world.telegram.press(card, 'Approve');
  await guests;
  await world.telegram.sees('From a guest', { chat: OWNER });

  const tap = world.telegram.press(second, 'Mark read');
  await eventually('the tap to be answered', () => tap.answered);
  await world.restart('SIGTERM');
  expect((await world.reply('/inbox')).text).toMatch(/2 unread of 3\n● 3 · Hello.*\n● 1 · First.*\n○ 2 · Second/);
  expect((await world.reply('/inbox', IN_GROUP)).text).toContain('private chat');
  expect((await world.reply('/inbox', MIA)).text).toContain('Only an owner');
  expect((await world.reply('/inbox read 1')).text).toContain('Body of First');
  expect((await world.reply('/inbox clear')).text).toBe('Deleted 2; 1 unread left.');
  expect((await world.reply('/inbox read 1')).text).toContain('not in the inbox');
  expect((await world.reply('/inbox delete x')).text).toContain('/inbox delete <number>');
  expect((await world.reply('/inbox delete 3')).text).toBe('Deleted.');
  expect((await world.reply('/inbox')).text).toBe('The inbox is empty.');
});

test('a message goes to the chat on its card, and only an owner in private learns of the chats', async () => {
  const world = await start();
  const refused = [await world.turnOf(MIA, send('1001')), await world.turnOf(IN_GROUP, send('who'))];
  for (const { results } of refused) {
    expect(results).toMatchObject([{ failed: true, text: expect.not.stringContaining('telegram:') }]);
  }
  const task = world.ask(send('nobody'), send('MIA'));
  const card = await world.card('Lunch is at noon');
  expect(card.text).toContain('To Mia (telegram:2002)');
  world.telegram.press(card, 'Approve');
  await world.telegram.sees('Lunch is at noon', { chat: MIA.from });
  await world.telegram.sees(task.answer);
  expect(task.results[0].text).toMatch(/No known chat.*telegram:-500: a group.*telegram:2002: private, with "Mia"/s);

  await world.turnOf(OTHER_MIA);
  const refusal = { code: 400, description: 'Bad Request: CONTENT_RESTRICTED' };
  world.telegram.intercept = (_method, { text }) => (text === 'Are you there' ? refusal : undefined);
  const again = world.ask(send('Mia'), send('telegram:2003', 'Are you there'));
  world.telegram.press(await world.card('Are you there'), 'Approve');
  await world.telegram.sees('could not be delivered', { chat: OWNER });
  await world.telegram.sees(again.answer);
  expect(again.results[0].text).toMatch(/Several chats.*telegram:2003.*telegram:2002/s);
  expect(userText((await world.turn()).requests.at(-1))).toContain('could not be delivered');
});

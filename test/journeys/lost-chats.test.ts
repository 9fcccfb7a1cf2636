// What is due in a thread or chat that is gone reaches the same people, or else an owner. Never a wider audience.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { OWNER as DISCORD_OWNER, FakeDiscord } from '../fakes/discord.ts';
import { Desk } from '../support/console.ts';
import { OWNER } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO, held } from './kit.ts';

const GROUP = -1005;
const TOPIC = { chat: GROUP, thread: 7, mention: true };
const deleteTopic = (world) => world.telegram.chats.get(GROUP).delete(TOPIC.thread);
const create = (input) => call('manage_schedule', { action: 'create', every: '1d', name: 'Job', ...input });

/** Begins a task in the topic, and calls `meanwhile` before the model takes its first step. */
async function inTopic(world, meanwhile, first, ...rest) {
  const step = held(first);
  const task = world.task(step, ...rest);
  world.telegram.say(`${task.words} 请用中文回答这个问题`, TOPIC);
  await step.reached();
  meanwhile(world);
  step.release();
  return task;
}

test('the card, file and answer for a deleted topic go to its chat, where a word answers the card', async () => {
  const world = await InProcessWorld.start();
  const task = await inTopic(world, deleteTopic, bash('echo 1 > a.txt'), call('send_file', { path: 'a.txt' }));
  expect(await world.card('运行命令')).toMatchObject({ chat: GROUP, thread: undefined });
  world.telegram.say('批准', { chat: GROUP, mention: true });
  await world.telegram.sees(task.answer, { chat: GROUP });
  expect(world.telegram.messages.filter(({ file }) => file)).toMatchObject([{ chat: GROUP }]);
  expect((await world.reply('/status')).text).not.toContain('undelivered');
});

test('a long answer whose topic is deleted after its first part arrives whole', async () => {
  const world = await InProcessWorld.start();
  const afterFirstPart = () => {
    world.telegram.intercept = () => void (world.count('First.') && deleteTopic(world));
  };
  await inTopic(world, afterFirstPart, `First. ${'word '.repeat(1000)}\n\nLast.`);
  await world.telegram.sees('Last.', { chat: GROUP });
  expect(world.telegram.messages.filter(({ thread }) => !thread)[0].text).toContain('First.');
});

test('an owner is told of an answer, and given a reminder, that their group no longer takes', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const task = world.task(create({ reminder: 'Stretch' }));
  world.telegram.say(task.words, TOPIC);
  await world.telegram.sees(task.answer, { chat: GROUP });
  await inTopic(world, () => world.telegram.chats.delete(GROUP), 'Too late.');
  expect((await world.telegram.sees('could not be delivered', { chat: OWNER })).text).toMatch(
    /telegram:-1005\/7.*Too late.*chat not found/s,
  );
  await world.reply('/schedules run Job');
  await world.telegram.sees('⏰ Stretch', { chat: OWNER });
  expect((await world.reply('/schedules history Job')).text).toMatch(/failed: not delivered.*chat not found/);
});

test.each([
  ['public', 11, 'goes to its channel'],
  ['private', 12, 'is reported to the owner alone'],
])('the answer for a deleted %s Discord thread (type %i) %s', async (kind, type) => {
  const discord = await FakeDiscord.start();
  const settings = { token: discord.token, apiRoot: discord.url, allowFrom: [DISCORD_OWNER] };
  const world = await InProcessWorld.start({ channels: { discord: settings } });
  await eventually('Discord', () => /"discord".*"receiving"/.test(world.log));
  const parent = discord.room();
  const thread = discord.room(parent, type);
  const step = held('The salary is 42.');
  discord.say(`<@${discord.bot.id}> ${world.task(step).words}`, { channel: thread });
  await step.reached();
  discord.channels.delete(thread.id);
  step.release();
  await eventually('a message', () => discord.messages.some(({ content }) => content.includes('salary')));
  const expected = kind === 'public' ? parent : discord.dmWith(DISCORD_OWNER);
  expect(discord.messages.map(({ channel_id }) => channel_id)).toEqual([expected.id]);
  for (const refusal of discord.refusals.splice(0)) expect(refusal).toContain('Unknown Channel');
});

test.each([
  ['a reminder', { reminder: 'Report.' }],
  ['an answer', { task: 'Check it.' }],
])('%s is held in the history until it is delivered, and failed if it never is', async (_, job) => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.model.script('Check it.', 'Report.');
  const making = world.ask(create(job));
  if (job.task) world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(making.answer);
  const desk = await Desk.at(world);
  const shows = (wanted) =>
    eventually(`the run to show ${wanted}`, async () => {
      const { schedules } = await desk.get('schedules');
      return wanted.test(schedules[0].runs[0]);
    });
  const runRefused = async (description) => {
    world.telegram.intercept = (method, { text }) =>
      method === 'sendMessage' && /^(⏰ .*\s*)?Report\.$/.test(text) && { code: 403, description };
    await desk.say('/schedules run Job');
  };

  await runRefused('Forbidden: bot was blocked by the user');
  await shows(/held: not delivered yet/);
  await eventually('the refusal', () => world.log.includes('not sent'));
  world.telegram.intercept = undefined;
  await world.turn();
  await shows(/✅ done/);

  await runRefused('Forbidden: CONTENT_RESTRICTED');
  await shows(/failed: not delivered.*CONTENT.+RESTRICTED/);
  await world.telegram.sees('could not be delivered');
  expect((await world.reply('/schedules history Job')).text).toMatch(/failed: not delivered.*\n.*✅ done/);
});

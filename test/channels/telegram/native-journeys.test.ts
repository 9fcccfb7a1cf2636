import { expect, test } from 'vitest';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';

/** The model writes `text`, and then goes silent without ending its reply. */
function askStalling(world, text) {
  world.model.intercept = () => 'stall';
  world.ask(text);
}

test('a reply is a draft with no half-written secret, and its Stop button stops the task', async () => {
  const world = await InProcessWorld.start();
  const { telegram } = world;
  askStalling(world, `The **key** is ${world.model.apiKey.slice(0, 5)}`);
  const draft = await eventually('a draft', () => telegram.drafts[0]);
  expect(draft).toMatchObject({ text: 'The key is', shown: true });
  expect(telegram.messages).toEqual([]);

  telegram.stop(draft);
  await telegram.sees('Stopped');
  expect(telegram.drafts.filter(({ shown }) => shown)).toEqual([]);
});

test('a server without drafts or rich messages loses no answer, and gets edited messages from then on', async () => {
  const world = await InProcessWorld.start();
  const { telegram } = world;
  telegram.intercept = (method) => (/Draft|Rich/.test(method) ? { code: 404, description: 'Not Found' } : undefined);
  askStalling(world, 'First.');
  await eventually('a draft to be tried', () => telegram.calls.some(({ method }) => method === 'sendMessageDraft'));
  await world.reply('/stop');
  // With a full stop, since a last letter is held back when one of the gateway's random tokens begins with it.
  askStalling(world, 'Second.');
  expect(await telegram.sees('Second.')).toMatchObject({ silent: true });
  await world.reply('/stop');
  world.model.intercept = () => undefined;
  world.ask('| a | b |\n|---|---|\n| 1 | 2 |');
  expect((await telegram.sees('1  2')).html).toContain('<pre>');
});

test('a draft that is lost or refused neither loses nor doubles the answer', async () => {
  const world = await InProcessWorld.start();
  const { telegram, model } = world;
  const tried = () => telegram.calls.filter(({ method }) => method === 'sendMessageDraft').length;
  const faults = ['drop', { code: 429, description: 'Too Many Requests', parameters: { retry_after: 1 } }];
  for (const [index, fault] of faults.entries()) {
    telegram.intercept = (method) => (method === 'sendMessageDraft' ? fault : undefined);
    const before = tried();
    const answer = `Reply ${index}. ${'More words. '.repeat(20)}End.`;
    model.script(`Write ${index}.`, { blocks: [answer], deltaGapMs: 400 });
    telegram.say(`Write ${index}.`);
    await telegram.sees(answer);
    expect(tried()).toBeGreaterThan(before);
  }
  await world.turn();
  expect(telegram.messages.map(({ text }) => text.slice(0, 8))).toEqual(['Reply 0.', 'Reply 1.', 'Answer 1']);
});

test('a table is a real one, and a private topic gets its title unless a person named it', async () => {
  const world = await InProcessWorld.start();
  const { telegram, model } = world;
  model.script(
    'Compare them',
    '## Prices\n\n| Name | $a$ |\n|---|--:|\n| **x_y** | |\n\n1. See [this](https://a.example)',
  );
  telegram.openTopic(7);
  telegram.say('Compare them', { thread: 7 });
  expect(await telegram.sees('Prices')).toMatchObject({
    text: 'Prices\nName | $a$\nx_y | \n1 See this',
    tables: [
      [
        ['Name', '$a$'],
        ['x_y', ''],
      ],
    ],
  });
  await eventually('the title', () => telegram.topics.get(7) === 'Compare them');

  telegram.openTopic(8, 'Taxes');
  telegram.openTopic(9);
  telegram.renameTopic(9, 'Garden');
  for (const thread of [7, 8, 9]) await world.reply('Hello', { thread });
  await world.turn();
  expect(telegram.calls.filter(({ method }) => method === 'editForumTopic')).toHaveLength(1);
});

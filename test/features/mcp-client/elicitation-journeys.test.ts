// A server's question is a card that only an owner answers, and that ends with its call.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startMcpHttp } from '../../fakes/mcp-http.ts';
import { FULL_AUTO, labelsOf } from '../../journeys/kit.ts';
import { codeOf } from '../../support/gateway.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { real, start, textsOf, use } from './journey-support.ts';

const form = (properties, required = [], more = {}) =>
  use('elicit', {
    params: { message: 'Which one?', requestedSchema: { type: 'object', properties, required } },
    ...more,
  });

async function resultOf(world, task) {
  await world.telegram.sees(task.answer);
  return textsOf(task).at(-1);
}

/** Waits for the card, answers it by typing, and waits until it has closed. */
async function type(world, shown, answer) {
  const card = await world.card(shown);
  const { text } = card;
  world.telegram.say(answer);
  await eventually('the card to close', () => !world.cards.includes(card));
  return text;
}

test('server-everything: a long form asks for what it needs, and a link is a card', async () => {
  const world = await start(InProcessWorld, { s: real('everything', 'stdio') });
  const filling = world.ask(use('trigger-elicitation-request'));
  await type(world, 'Your full, legal name', 'Zhang San');
  expect(await type(world, 'reply with its number', '8')).toContain('#8 Integer: 42');
  await type(world, 'A whole number (1 to 100)', '101');
  await type(world, 'does not fit', '７');
  await type(world, '#8 Integer: 7', '13');
  await type(world, 'favorite types of fish', '2，3');
  world.telegram.press(await world.card('Salmon, Trout'), '1. Send');
  const { content } = JSON.parse((await resultOf(world, filling)).split('Raw result:')[1]);
  expect(content).toMatchObject({
    name: 'Zhang San',
    integer: 7,
    number: 3.14,
    titledMultipleSelectEnum: ['fish-2', 'fish-3'],
  });
  expect(content).not.toHaveProperty('check');

  // With `errorPath` the server first refuses the call with a link, and asks for the second one when it is sent again.
  const url = `${world.model.url}/pay?a_b=1`;
  const visiting = world.ask(use('trigger-url-elicitation', { url, errorPath: true }));
  world.telegram.press(await world.card('satisfy the prerequisite'), 'Done');
  world.telegram.press(await world.card(url), 'Decline');
  expect(await resultOf(world, visiting)).toMatch(/User declined.*they declined/s);
});

test('the timeout waits for the person, and a stop or the server ends the card', async () => {
  const fake = await startMcpHttp();
  const world = await start(InProcessWorld, { s: { ...fake.config, timeout: 2 } });
  const sure = { sure: { type: 'boolean', title: 'Are you sure?' } };
  const slow = world.ask(form(sure, ['sure']));
  const card = await world.card('Are you sure?');
  expect(labelsOf(card)).toEqual(['1. Yes', '2. No', 'Skip']);
  // The time that passes is the subject.
  await sleep(2100);
  world.telegram.press(card, '2. No');
  expect(await resultOf(world, slow)).toBe('{"action":"accept","content":{"sure":false}}');

  world.ask(form(sure));
  const stopped = await world.card('Are you sure?');
  await world.reply('/stop');
  await eventually('the card to be void', () => stopped.text.includes('Cancelled'));

  const impatient = world.ask(form(sure, [], { timeout: 200 }));
  expect(await resultOf(world, impatient)).toMatch(/timed out.*not answered in time/s);
  await eventually('no open card', () => world.cards.length === 0);
});

test('a short form asks for each field, a link goes to a private chat, and an odd link is not shown', async () => {
  const fake = await startMcpHttp();
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    channels: { telegram: { guests: [2002] } },
    mcpServers: { s: fake.config },
  });
  const fields = {
    size: { type: 'integer', default: 42 },
    mail: { type: 'string', format: 'email' },
    note: { type: 'string' },
  };
  const short = world.ask(form(fields, ['mail']));
  await type(world, 'Skip keeps: 42', '1');
  await type(world, 'An email address', 'li@example.com');
  world.telegram.press(await world.card('Skip leaves it empty'), 'Skip');
  expect(JSON.parse(await resultOf(world, short)).content).toEqual({ size: 1, mail: 'li@example.com' });

  const link = (url) =>
    use('elicit', { params: { mode: 'url', message: 'Link your account', elicitationId: '1', url } });
  const inGroup = world.task(link(`${fake.url}/connect`));
  world.telegram.say(inGroup.words, { chat: -5, mention: true });
  const card = await world.card('Link your account');
  expect(card.chat).toBe(1001);
  await world.telegram.sees('in their private chat', { chat: -5 });
  expect((await world.reply(`/approve ${codeOf(card)}`, { from: 2002 })).text).toContain('Only an owner');
  world.telegram.press(card, 'Done');
  expect(await resultOf(world, inGroup)).toBe('{"action":"accept"}');

  for (const url of ['javascript:alert(1)', fake.url.replace('//', '//bank@')])
    expect(await resultOf(world, world.ask(link(url)))).toMatch(/"cancel".*not a plain web address/s);
});

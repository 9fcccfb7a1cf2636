// A provider refuses one thing in a conversation for its content.
import { expect, test } from 'vitest';
import { userText as claudeText } from '../fakes/anthropic.ts';
import { call, userText } from '../fakes/openai.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { addVendors } from './kit.ts';

const BANNED = 'zebra-stripes';
const RISK = { status: 400, type: 'invalid_request_error', message: 'Content Exists Risk' };
const read = (path) => call('read_file', { path });
const holdsIt = (request) => JSON.stringify(request).includes(BANNED);

async function start(model) {
  const world = await InProcessWorld.create();
  const [fake] = await addVendors(world, 'deepseek');
  world.configure({ defaults: { model } });
  await world.start();
  world.write('bad.txt', `About ${BANNED}.`);
  world.write('good.txt', 'About apples.');
  fake.intercept = (request) => (holdsIt(request) ? RISK : undefined);
  fake.script('Summarise all of the above', 'The person likes apples.');
  const turn = async (words, ...steps) => {
    const script = fake.script(words, ...steps, `Answer to ${words}`);
    world.telegram.say(words);
    await world.telegram.sees(`Answer to ${words}`);
    return script;
  };
  return { world, fake, turn };
}

test('only the refused result is withheld, and the task, later messages and /compact go on', async () => {
  const { world, fake, turn } = await start('deepseek');
  const task = await turn('Read all three', [read('good.txt'), read('bad.txt'), call('list_dir', { path: '.' })]);
  const results = task.requests.at(-1).messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => /apples|Withheld|good\.txt/.exec(content)[0])).toEqual([
    'apples',
    'Withheld',
    'good.txt',
  ]);
  expect((await world.telegram.sees('refused a result of read_file')).text).toContain('Content Exists Risk');

  await world.restart('SIGTERM');
  const before = fake.requests.length;
  await turn('And now');
  expect(fake.requests).toHaveLength(before + 1);

  await world.reply('/model sonnet');
  expect(claudeText((await world.turn()).requests[0])).toContain(BANNED);
  await world.reply('/model deepseek');
  expect((await world.reply('/compact')).text).toContain('was summarised');
  await turn('Once more');
  expect([world.count('refused'), fake.requests.slice(before).some(holdsIt)]).toEqual([1, false]);
});

test.each(['Carry on', '/compact'])(
  'after a switch of model, %s finds the old result that is refused',
  async (next) => {
    const { world, fake, turn } = await start('sonnet');
    await world.turn(read('bad.txt'));
    await world.turn(read('good.txt'));
    await world.reply('/model deepseek');
    if (next === '/compact') {
      world.telegram.say(next);
      await world.telegram.sees('was summarised');
    } else {
      await turn(next);
    }
    expect(userText(fake.requests.findLast((request) => !holdsIt(request)))).toContain('About apples');
    expect(world.count('refused a result of read_file')).toBe(1);
  },
);

test("a person's refused message gets one answer from the gateway, and the next one is answered", async () => {
  const { world, fake, turn } = await start('deepseek');
  await turn('Hello');
  expect((await world.reply(`Tell me of ${BANNED}`)).text).toContain('declined this message');
  const { requests } = await turn('Something else');
  expect(userText(requests[0])).toMatch(/Hello.*withheld.*Something else/s);
  expect([world.telegram.messages.length, fake.requests.length]).toEqual([3, 4]);
});

test('a task that was stopped is not answered in place of a refused message', async () => {
  const { world, fake } = await start('deepseek');
  fake.intercept = () => ({ status: 402 });
  await world.reply('Delete the drafts');
  await world.reply('/stop');
  fake.intercept = (request) => (holdsIt(request) ? RISK : undefined);
  fake.script('Delete the drafts', 'Deleting them.');
  expect((await world.reply(`Tell me of ${BANNED}`)).text).toContain('declined this message');
  expect(world.count('Deleting them.')).toBe(0);
});

test('with many refused items, a harmless new message is still answered, and the person hears of the doubt', async () => {
  const { world, turn } = await start('sonnet');
  await world.turn(Array.from({ length: 24 }, (_, at) => read(at % 4 ? 'good.txt' : 'bad.txt')));
  await world.reply('/model deepseek');
  await turn('Carry on');
  expect(world.count('some harmless text may be among')).toBe(1);
});

test('Claude stops refusing once the cause has left, and its signed thinking does not stand in the way', async () => {
  const { world } = await start('sonnet');
  await world.turn(read('bad.txt'), read('good.txt'));
  const step = (request) => (holdsIt(request) ? { blocks: [], stop: 'refusal' } : 'Gladly.');
  // Whichever messages are withheld, one of these scripts answers.
  world.model.script('Go on', step, step, step);
  world.model.script('is withheld here', step, step, step, step);
  world.telegram.say('Go on');
  await world.telegram.sees('Gladly.');
  await world.turn(read('good.txt'));
  expect([world.count('refused a result'), holdsIt(world.model.requests.at(-1))]).toEqual([1, false]);
});

test('when leaving things out does not help, nothing is withheld and the task pauses', async () => {
  const { world, fake } = await start('deepseek');
  fake.intercept = () => RISK;
  const paused = await world.reply('Hello');
  expect(paused.text).toContain('declined this request because of its content');
  fake.intercept = () => undefined;
  fake.script('Hello', 'Hi there.');
  world.telegram.press(paused, 'Try again');
  await world.telegram.sees('Hi there.');
});

// One conversation among several vendors' models.
import { describe, expect, test } from 'vitest';
import { userText as claudeText } from '../fakes/anthropic.ts';
import { call, FakeOpenAI, userText } from '../fakes/openai.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { addVendors, bash, FULL_AUTO, labelsOf, picture } from './kit.ts';

const look = call('list_dir', { path: '.' });

async function start(vendor, changes = {}) {
  const world = await InProcessWorld.create();
  const [fake] = await addVendors(world, vendor);
  world.configure(changes);
  await world.start();
  return { world, fake };
}

/** A task that `fake` is to answer, and that Claude would too. */
function taskFor(world, fake, ...steps) {
  const { words, answer } = world.task(...steps);
  return Object.assign(fake.script(words, ...steps, answer), { answer });
}

async function turn(world, fake, ...steps) {
  const task = taskFor(world, fake, ...steps);
  world.telegram.say(task.words);
  await world.telegram.sees(task.answer);
  return task;
}

test.each(['anthropic/claude-sonnet-5-6', 'deepseek/deepseek-flash'])(
  'over 50 turns with calls and mode changes, each request to %s begins with the one before',
  async (model) => {
    const { world, fake } = await start('deepseek', { defaults: { model } });
    for (let round = 0; round < 10; round++) {
      const mode = ['ask', 'full-auto', 'auto-edit'][round % 3];
      await world.reply(`/mode ${mode}`);
      const task = taskFor(world, fake, [bash(`touch file-${round}`), look]);
      world.telegram.say(task.words);
      if (mode !== 'full-auto') world.telegram.press(await world.card(`file-${round}`), round % 2 ? 'Deny' : 'Approve');
      await world.telegram.sees(task.answer);
      for (const steps of [[], [look], [], []]) await turn(world, fake, ...steps);
      if (round === 4) await world.restart('SIGTERM');
    }

    const unmarked = (key, value) => (key === 'cache_control' ? undefined : value);
    const spelt = [...world.model.requests, ...fake.requests].map(({ messages, ...settings }) =>
      [settings, ...messages].map((part) => JSON.stringify(part, unmarked)),
    );
    expect(spelt).toHaveLength(70);
    for (const [at, request] of spelt.slice(1).entries()) expect(request.slice(0, spelt[at].length)).toEqual(spelt[at]);
  },
);

describe('a switch to a smaller model', () => {
  const TASK = 'Rename them, but leave the 3rd alone';

  /** Claude reads and says so much, then waits on a card, and the task moves to a model that reads 8,000 tokens. */
  async function switchInMidTask(turns, facts) {
    const models = [{ id: 'deepseek-flash', ...facts }];
    const { world, fake } = await start('deepseek', {
      providers: { deepseek: { models } },
      limits: { contextTokens: 1_000_000 },
    });
    fake.contextTokens = 8000;
    fake.script('Summarise all of the above', 'The person likes apples.');
    fake.script(TASK, 'Renamed.');
    world.write('old.txt', 'stale '.repeat(4000));
    for (let count = 0; count < turns; count++) {
      await world.turn([`${'so '.repeat(1000)}far`, ...Array(3).fill(call('read_file', { path: 'old.txt' }))]);
    }
    world.model.script(TASK, bash('touch a; echo moved-$((6*7))'));
    world.telegram.say(TASK);
    const card = await world.card();
    await world.reply('/model ds flash');
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(/Renamed\.|⚠️/);

    for (const kept of ['likes apples', TASK, 'moved-42']) expect(userText(fake.requests.at(-1))).toContain(kept);
    expect([world.count('was summarised'), world.count('Renamed.')]).toEqual([1, 1]);
    return fake;
  }

  test('compacts first, and keeps the task and its latest result', async () => {
    const fake = await switchInMidTask(2, { contextTokens: 8000 });
    expect(fake.requests[0].tools).toBeUndefined();
  });

  test('does so too when the catalogue overstates its window many times over', async () => {
    const fake = await switchInMidTask(11, {});
    expect(new Set(fake.refusals.splice(0))).toEqual(new Set(["This model's maximum context length is 8000 tokens."]));
    expect(fake.requests.length).toBeLessThanOrEqual(12);
  });
});

describe('Ollama, whose window is taken to be 4,096 tokens', () => {
  async function startOllama(changes) {
    const { world, fake } = await start('ollama', { defaults: { model: 'ollama/qwen3:8b' }, ...changes });
    fake.cutsAt = 4096;
    fake.script('Summarise all of the above', 'The person likes apples. '.repeat(50));
    return { world, fake };
  }

  test('chats and reads a long file as it comes', async () => {
    const { world, fake } = await startOllama();
    await turn(world, fake, look);
    world.write('long.txt', 'stale '.repeat(4000));
    const step = (request) =>
      userText(request).includes('stale') ? 'It is stale.' : call('read_file', { path: 'long.txt' });
    fake.script('What is in it?', step, step);
    world.telegram.say('What is in it?');
    await world.telegram.sees('It is stale.');
    expect(Math.max(...fake.requests.map(({ bytes }) => bytes / 4))).toBeLessThan(4096);
  });

  test('an answer to a cut prompt is not used, the remedy is named, and a larger window is enough', async () => {
    const { world, fake } = await startOllama({
      agents: { clerk: { persona: 'Keep to the house style. '.repeat(320) } },
    });
    await world.reply('/agent clerk');
    const task = taskFor(world, fake);
    world.telegram.say(task.words);
    const told = await world.telegram.sees(new RegExp(`too small to read|${task.answer}`));
    expect(told.text).toContain('OLLAMA_CONTEXT_LENGTH=32768');
    expect(world.count(task.answer)).toBe(0);

    fake.cutsAt = 32_768;
    world.telegram.press(told, 'Try again');
    await world.telegram.sees(task.answer);
  });
});

test('a blind model gets a note in place of each picture, and the pictures are there again afterwards', async () => {
  const { world, fake } = await start('deepseek', FULL_AUTO);
  const photo = await picture('red');
  world.write('blue.jpg', await picture('blue'));
  const first = world.task(call('read_file', { path: 'blue.jpg' }));
  world.telegram.say(first.words, { photo });
  await world.telegram.sees(first.answer);
  const picturesIn = (request) => JSON.stringify(request).match(/\/9j\/[^"]+/g) ?? [];
  const pictures = picturesIn(first.requests.at(-1));
  expect(pictures).toHaveLength(2);

  await world.reply('/model deepseek-v4-pro');
  const [blind] = (await turn(world, fake)).requests;
  expect(picturesIn(blind)).toEqual([]);
  expect(userText(blind).match(/this model cannot see/g)).toHaveLength(2);

  await world.reply('/model deepseek-flash');
  expect(picturesIn((await turn(world, fake)).requests[0])).toEqual(pictures);
  await world.reply('/model sonnet');
  const [back] = (await world.turn()).requests;
  expect(picturesIn(back)).toEqual(pictures);
  expect(claudeText(back)).not.toContain('cannot see');
});

test('keys in the environment are enough, and models are picked by rough names', async () => {
  const [deepseek, qwen] = await Promise.all([FakeOpenAI.start('deepseek'), FakeOpenAI.start('qwen')]);
  const world = await InProcessWorld.create({
    providers: { anthropic: undefined, deepseek: { baseUrl: deepseek.url }, qwen: { baseUrl: qwen.url } },
  });
  Object.assign(world.env, { DEEPSEEK_API_KEY: deepseek.apiKey, DASHSCOPE_API_KEY: qwen.apiKey });
  await world.start();
  const answeredBy = async (fake) => (await turn(world, fake)).requests[0].model;
  expect(await answeredBy(deepseek)).toBe('deepseek-flash');
  await world.reply('/model 千问');
  expect(await answeredBy(qwen)).toBe('qwen4-max');
  await world.reply('/model ds flash');

  const choice = await world.reply('/model flash');
  expect(labelsOf(choice)).toEqual(['✓ deepseek-flash', 'qwen3.8-flash']);
  expect(await answeredBy(deepseek)).toBe('deepseek-flash');
  world.telegram.press(choice, 'qwen3.8-flash');
  await world.telegram.sees('Model: qwen3.8-flash');
  expect(await answeredBy(qwen)).toBe('qwen3.8-flash');

  expect((await world.reply('/model 千问 coder')).text).toContain('Pick one');
  qwen.release('qwen5-coder');
  expect((await world.reply('/model 千问 coder')).text).toBe('Model: qwen5-coder');
  expect(await answeredBy(qwen)).toBe('qwen5-coder');
});

test('a wrong key, an empty balance, an unknown model, a refusal and no reply each give one message', async () => {
  const { world, fake } = await start('deepseek', { defaults: { model: 'deepseek' } });
  const saysOnly = async (wanted, step?) => {
    const before = world.telegram.messages.length;
    const { text } = await world.reply(taskFor(world, fake, step).words);
    await world.reply('/status');
    expect(text).toContain(wanted);
    expect(world.telegram.messages).toHaveLength(before + 2);
  };

  const { apiKey } = fake;
  fake.apiKey = 'sk-another';
  await saysOnly('The API key for deepseek-flash was not accepted');
  fake.apiKey = apiKey;
  await turn(world, fake);

  fake.intercept = () => ({ status: 402, message: 'Insufficient Balance' });
  await saysOnly('The account for deepseek-flash is out of credit');
  fake.intercept = () => undefined;
  await turn(world, fake);

  await saysOnly('The model declined', { blocks: [], stop: 'content_filter' });
  await saysOnly('finished without a reply', { blocks: [] });
  await turn(world, fake);

  await world.reply('/model deepseek/deepseek-v9');
  await saysOnly('No configured provider offers deepseek-v9');
  expect(fake.refusals.splice(0)).toEqual(['The model `deepseek-v9` does not exist.']);
  await world.reply('/model ds flash');
  await turn(world, fake);
});

import { expect, test } from 'vitest';
import { FakeAgent } from '../../fakes/acp.ts';
import { call } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { withEngine } from './support.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const start = (options) => withEngine(InProcessWorld, options);
const press = async (world, text, label) => world.telegram.press(await world.card(text), label);
const cost = (prompt, amount) =>
  prompt.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } });

test('/engine moves a conversation to an agent and back, and it gets no key that its settings do not name', async () => {
  const agent = await FakeAgent.start();
  const world = await InProcessWorld.create({
    engines: { fake: { ...agent.config, asksFirst: true, env: { OWN_KEY: 'k' } } },
  });
  world.env.ANTHROPIC_API_KEY = world.model.apiKey;
  await world.start();
  const first = await world.turn();
  expect((await world.reply('/engine claude')).text).toContain('nodgate add claude');
  expect(agent.peers).toEqual([]);
  world.telegram.press(await world.reply('/engine'), 'fake');
  await world.telegram.sees('Engine: fake');
  agent.will((prompt) => prompt.bash('pwd').then(() => prompt.say('From the agent.')));
  await world.reply('And now?');
  await world.telegram.sees('From the agent.');
  expect(agent.prompts[0].text).toMatch(new RegExp(`${first.answer}.*And now\\?$`, 's'));
  expect(agent.peers[0].env).toMatchObject({ OWN_KEY: 'k' });
  expect(JSON.stringify(agent.peers[0].env)).not.toContain(world.model.apiKey);
  expect((await world.reply('/status')).text).toContain('Engine: fake');

  await world.reply('/engine nodgate');
  expect(JSON.stringify((await world.turn()).requests[0].messages)).toContain('From the agent.');
});

test('a subtask can be given to an agent, and a guest never gets one', async () => {
  const agent = await FakeAgent.start();
  const world = await InProcessWorld.start({
    engines: { fake: { ...agent.config, asksFirst: true } },
    agents: { helper: { engine: 'fake', description: 'Codes.' } },
    channels: { telegram: { guests: [2002] } },
  });
  agent.will((prompt) => prompt.say('Forty-two.'));
  const task = await world.turn(
    call('call_tool', {
      name: 'delegate',
      input: { tasks: [{ title: 'Sum', task: 'Add them up.', agent: 'helper' }] },
    }),
  );
  expect(task.results[0].text).toContain('Forty-two.');
  await eventually('the agent to end', () => agent.peers[0].isGone);

  world.configure({ defaults: { engine: 'fake' } });
  const guests = world.task();
  world.telegram.say(guests.words, { from: 2002 });
  await world.telegram.sees(guests.answer);
  expect(agent.prompts).toHaveLength(1);
});

test('plans, questions, pictures and files go through the chat', async () => {
  const { world, agent } = await start();
  world.write('report.txt', 'figures');
  let form;
  agent.will(async (prompt) => {
    prompt.update({
      sessionUpdate: 'plan',
      entries: [{ content: 'Look first', status: 'in_progress', priority: 'high' }],
    });
    const properties = {
      colour: {
        type: 'string',
        oneOf: [
          { const: 'r', title: 'Red' },
          { const: 'g', title: 'Green' },
        ],
      },
      colour_custom: { type: 'string' },
    };
    form = await prompt.peer.request('elicitation/create', {
      mode: 'form',
      message: 'Which colour?',
      requestedSchema: { type: 'object', properties },
    });
    await prompt.tool({ kind: 'switch_mode', rawInput: { plan: 'Paint it.' } });
    await prompt.mcp('send_file', { path: 'report.txt' });
    prompt.update({
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'image', data: PNG, mimeType: 'image/png' },
    });
    prompt.say('Painted.');
  });
  world.telegram.say('Paint this.', { document: { name: 'wall.png', data: Buffer.from(PNG, 'base64') } });
  await press(world, 'Which colour?', 'Green');
  await press(world, 'Paint it.', 'Approve');
  await world.telegram.sees('Painted.');
  expect(form).toEqual({ action: 'accept', content: { colour: 'g' } });
  expect(agent.answers).toEqual(['allowed', 'allowed']);
  expect(agent.prompts[0].blocks.map(({ type }) => type)).toContain('image');
  expect(agent.prompts[0].text).toContain('input/wall.png');
  await world.telegram.sees('Look first');
  const files = () => world.telegram.messages.flatMap(({ file }) => file?.name ?? []);
  await eventually('both files', () => files().length === 2);
  expect(files()).toEqual(['report.txt', expect.stringMatching(/^picture-.*\.png$/)]);
  const [{ url }] = agent.prompts[0].session.mcpServers;
  expect((await fetch(url, { method: 'POST' })).status).toBe(401);
});

test.for([false, true])('a message during a turn is heard, also behind a card (plain agent: %s)', async (isPlain) => {
  const { world, agent, ask } = await start({ isPlain });
  const answered = ask(async (prompt) => {
    await prompt.bash('touch a');
    if (!isPlain) await eventually('the message', () => prompt.heard.length);
  });
  agent.will((prompt) => prompt.say('And that too.'));
  await world.card('touch a');
  expect((await world.reply('Make it quick, please.')).text).toContain('will read this once you have answered');
  await press(world, 'touch a', 'Approve');
  await answered();
  expect(isPlain ? agent.prompts[1].text : agent.prompts[0].heard[0]).toContain('Make it quick');
});

test.for([false, true])('an edit behind a card cancels it, and is heard at once (plain agent: %s)', async (isPlain) => {
  const { world, agent } = await start({ isPlain });
  agent.will(async (prompt) => {
    await prompt.bash('touch a');
    if (!isPlain) await eventually('the edit', () => prompt.heard.length);
  });
  agent.will((prompt) => prompt.say('Noted.'));
  const request = world.telegram.say('Make a');
  await world.card('touch a');
  world.telegram.edit(request, 'Make b instead');
  await eventually('the correction', () =>
    agent.prompts.some(({ text, heard }) => `${text} ${heard}`.includes('Make b instead')),
  );
  await eventually('the card to close', () => world.cards.length === 0);
  expect([world.read('a'), world.count('will read this')]).toEqual([undefined, 0]);
});

test('/model, /think and a wish in words set its options, and its own commands are passed on', async () => {
  const { world, agent, ask } = await start();
  world.telegram.press(await world.reply('/model'), 'Opus-9');
  await world.telegram.sees('Model: Opus-9');
  await world.reply('/think medium');
  const answered = ask(async (prompt) => {
    expect(prompt.session).toMatchObject({ llm: 'opus-9', effort: 'high' });
    expect(await prompt.mcp('update_session_settings', { model: 'gpt', reason: 'Asked.' })).toContain(
      'sonnet-9, opus-9',
    );
    await prompt.mcp('update_session_settings', { model: 'Sonnet', reason: 'Asked.' });
  });
  await press(world, 'sonnet-9', 'Approve');
  await answered();
  await ask(undefined, '/review')();
  expect(agent.prompts[1]).toMatchObject({ text: '/review', session: { llm: 'sonnet-9' } });
  expect((await world.reply('/revue')).text).toMatch(/no command|not a command|Did you mean/i);
  expect((await world.reply('/btw why?')).text).toContain('needs a model provider');
  world.telegram.say('/compact');
  await world.telegram.sees('has compacted');
  expect(agent.prompts[2].text).toBe('/compact');
});

test('its cost counts toward the limits, once', async () => {
  const { world, agent, ask } = await start({ config: { limits: { dayUsd: 1 } } });
  await ask((prompt) => cost(prompt, 0.4))();
  await world.restart('SIGTERM');
  await ask((prompt) => cost(prompt, 1.25))();
  ask();
  expect((await world.card('Limit reached')).text).toContain('$1.25');
  expect(agent.prompts).toHaveLength(2);
});

test('a missing sign-in and a crash each pause the task with the cause, and Try again goes on', async () => {
  const { world, agent } = await start();
  agent.needsSignIn = true;
  const notSignedIn = await world.reply('Fix the build.');
  expect(notSignedIn.text).toContain('is not signed in');
  agent.needsSignIn = false;
  agent.will(
    (prompt) => prompt.bash('ls').then(() => prompt.peer.send({ exit: 'out of memory' }) ?? prompt.cancelled),
    (prompt) => prompt.say('Fixed.'),
  );
  world.telegram.press(notSignedIn, 'Try again');
  world.telegram.press(await world.telegram.sees('out of memory'), 'Try again');
  await world.telegram.sees('Fixed.');
  expect(agent.prompts.map(({ text }) => [/Fix the build/.test(text), /interrupted/.test(text)])).toEqual([
    [true, false],
    [false, true],
  ]);
});

test('/resume lists the sessions of the desk, recaps one, and copies one that may be open', async () => {
  const { world, agent, ask } = await start();
  world.write('../shop/a.txt', '');
  const cwd = world.path('../shop');
  const old = agent.addSession({
    cwd,
    title: 'Fix the cart',
    said: 'The cart works.',
    updatedAt: '2020-01-01T00:00:00Z',
  });
  const fresh = agent.addSession({ cwd, title: 'Add search', said: 'Half done.' });
  const list = await world.reply('/resume');
  expect(list.text).toMatch(/1 Add search · 📁 shop.*\n2 Fix the cart · 📁 shop/);
  world.telegram.press(list, '2 Fix the cart');
  expect((await world.telegram.sees('The cart works.')).text).not.toContain('a copy');
  await ask((prompt) => cost(prompt, 30))();
  expect(agent.prompts[0].session).toBe(old);
  expect((await world.reply('/status')).text).toMatch(/shop.*Spent today: \$0.00/s);

  world.telegram.press(list, '1 Add search');
  expect((await world.telegram.sees('Half done.')).text).toContain('this is a copy');
  await ask()();
  expect(agent.prompts[1].session).toMatchObject({ title: 'Add search', cwd });
  expect(agent.prompts[1].session).not.toBe(fresh);
  expect((await world.reply('/resume', { chat: -5001, mention: true })).text).toContain('private chat');
});

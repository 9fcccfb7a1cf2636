import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { COLLEAGUE, GROUP, OWNER, TEMPLATE } from '../../fakes/dingtalk.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

const HOUR = 3_600_000;

async function start(settings?, changes?) {
  const platform = await startPlatform(settings);
  const { dingtalk } = platform;
  const world = await onPlatform(platform, changes);
  const restart = async (meanwhile?) => {
    await world.machine.kill();
    await eventually('the connection to go', () => platform.connections() === 0);
    meanwhile?.();
    await world.machine.start();
    await world.connected();
  };
  return { ...world, dingtalk, restart };
}

test('an answer takes the stored webhook after a restart, and the OpenAPI once that has expired mid-task', async () => {
  const { dingtalk, machine, model, restart, turn } = await start({}, { defaults: { mode: 'full-auto' } });
  const begin = async (name) => {
    const command = `touch ${name}.begun; until test -e ${name}; do sleep 0.05; done`;
    model.script(`Do ${name}.`, call('run_bash', { command }), `Done ${name}.`);
    const event = await dingtalk.say(`Do ${name}.`);
    await eventually('the command to run', () => machine.read(`${name}.begun`) !== undefined);
    return event;
  };

  const first = await begin('a');
  await restart();
  expect(await dingtalk.sees('Done a.')).toMatchObject({ by: 'webhook' });

  await begin('b');
  dingtalk.aheadMs += 2 * HOUR;
  machine.write('b', '');
  expect(await dingtalk.sees('Done b.')).toMatchObject({ by: 'api', chat: OWNER });
  expect(dingtalk.takeRefusals()).toEqual([300001]);
  expect(machine.log).not.toContain('session=');

  await begin('c');
  await restart(() => {
    dingtalk.aheadMs += 5 * HOUR;
  });
  expect(await dingtalk.sees('Done c.')).toMatchObject({ by: 'api', chat: OWNER });
  expect(dingtalk.takeRefusals()).toEqual([300001]);

  // Seven hours and two restarts later, the first message comes again.
  const asked = model.requests.length;
  await dingtalk.deliver(first);
  await turn();
  expect(model.requests).toHaveLength(asked + 1);
  expect(dingtalk.messages.at(-1)).toMatchObject({ text: 'Pong 1.', by: 'webhook' });
  expect(dingtalk.messages.filter(({ text }) => text.includes('Done '))).toHaveLength(3);
});

test('a bare y counts only if it was written after the card, however wrong the local clock is', async () => {
  const { dingtalk, machine, model } = await start();
  for (const [name, aheadMs] of [
    ['fast', -HOUR / 3],
    ['slow', HOUR / 3],
  ]) {
    dingtalk.aheadMs = aheadMs;
    dingtalk.messages.length = 0;
    model.script(`Make ${name}.`, call('run_bash', { command: `touch ${name}` }), `Made ${name}.`);
    // A reply to it would move the talk on.
    model.script('[Voice] yes', () => (machine.read(name) === undefined ? { blocks: [] } : 'Done.'));
    const request = dingtalk.write(`Make ${name}.`);
    const early = dingtalk.write('y');
    await dingtalk.deliver(request);
    await dingtalk.card(`touch ${name}`);
    await dingtalk.say('/status');
    await dingtalk.sees('Cards waiting: 1');

    await dingtalk.deliver(early);
    await dingtalk.sees('sent before the card arrived');
    await dingtalk.say(undefined, { msgtype: 'audio', content: { recognition: 'yes', downloadCode: 'x' } });
    await eventually('the model to hear it', () =>
      model.requests.some((each) => userText(each).includes('[Voice] yes')),
    );
    expect(machine.read(name)).toBeUndefined();

    await dingtalk.say('y');
    await eventually('the command to run', () => machine.read(name) === '');
    await eventually('the turn to end', () => dingtalk.messages.some(({ text }) => text.includes('Approved')));
  }
});

test('a task of many steps costs one card and one answer', async () => {
  const { dingtalk, machine, model } = await start();
  const looks = Array.from({ length: 5 }, (_, index) => call('run_bash', { command: `echo ${index}` }));
  model.script('Work.', ...looks, call('run_bash', { command: 'touch a.txt' }), 'Finished.');
  await dingtalk.say('Work.');
  const card = await dingtalk.card('touch a.txt');
  expect(card.text).toContain(card.buttons[0].types);
  await dingtalk.tap(card, /Approve/);

  expect((await dingtalk.sees('Finished.')).text).toContain('Approved');
  expect(machine.read('a.txt')).toBe('');
  expect(dingtalk.calls).toEqual(['/v1.0/gateway/connections/open', '/robot/sendBySession', '/robot/sendBySession']);
});

test("in a group, a template card refuses a guest's press, and shows the owner's decision", async () => {
  const { dingtalk, machine, model } = await start({ cardTemplate: TEMPLATE, guests: [GROUP, COLLEAGUE] });
  model.script('Make it.', call('run_bash', { command: 'touch a.txt' }), 'Made.');
  await dingtalk.say('Make it.', { group: GROUP });
  const card = await dingtalk.card('touch a.txt');
  const open = { ...card };
  expect(card).toMatchObject({ type: 'template', chat: GROUP });

  await dingtalk.tap(open, /Approve/, { from: COLLEAGUE });
  await dingtalk.sees('owner');
  await dingtalk.tap(open, /Approve/, { corpId: 'another' });
  await dingtalk.say('/status', { group: GROUP });
  await dingtalk.sees('Cards waiting: 1');

  await dingtalk.tap(open, /Approve/);
  await dingtalk.sees('Made.');
  await eventually('the card to lose its buttons', () => card.buttons.length === 0);
  expect(card.text).toContain('Approved');
  expect(machine.read('a.txt')).toBe('');
});

test("a guest's table is read with no card, and the owner's file is not", async () => {
  const { dingtalk, machine, model } = await start({ guests: [COLLEAGUE] });
  machine.write('private.txt', 'salary list');
  await dingtalk.say('', { from: COLLEAGUE, file: { name: 'sales.csv', data: Buffer.from('pears,41\n') } });
  await dingtalk.sees('OK.');
  const [, path] = /is at "(.*?)"/.exec(userText(model.requests[0]));
  model.script('Sum it.', call('read_file', { path }), 'It is 41.');
  await dingtalk.say('Sum it.', { from: COLLEAGUE });
  await dingtalk.sees('It is 41.');
  expect(JSON.stringify(model.requests.at(-1))).toContain('pears,41');
  expect(dingtalk.messages.flatMap(({ buttons }) => buttons)).toEqual([]);

  model.script('And this.', call('read_file', { path: machine.path('private.txt') }), 'Read.');
  await dingtalk.say('And this.', { from: COLLEAGUE });
  expect(await dingtalk.card('private.txt')).toMatchObject({ chat: OWNER, by: 'api' });
  expect(JSON.stringify(model.requests)).not.toContain('salary list');
});

// The journeys of people.test.ts that need a real process or a system program.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { inTerminal } from '../support/terminal.ts';
import { eventually } from '../support/util.ts';

const STRANGER = 666;

const codeIn = (output) => /\/pair (\d+)/.exec(output)?.[1];

test('an empty list admits nobody; the code on the terminal makes one owner, for good, and stays out of the log', async (context) => {
  const world = await World.create({ channels: { telegram: { allowFrom: [] } } });
  const terminal = await inTerminal(context, world, ['start']);
  const [, code] = await terminal.sees(/\/pair (\d{8})/);
  expect((await world.reply('hello')).text).toContain('This bot is private');
  world.telegram.say('/pair 1234');
  expect((await world.reply(`/pair ${code}`)).text).toContain('You are now an owner');
  expect((await world.reply(`/pair ${code}`, { from: STRANGER })).text).toContain('This bot is private');
  expect(world.read(join(world.home, 'logs/nodgate.log'))).not.toContain(code);

  await terminal.press('C-c');
  await terminal.sees('[exit 0]');
  await world.start();
  await world.turn();
  expect(world.log).not.toContain('pair');
  expect(world.model.requests).toHaveLength(1);
});

test.each(['start', 'service run'])(
  'with no terminal, nodgate %s shows no token, and a service no pairing code, but says how to get them',
  async (command) => {
    const world = await World.create({ channels: { telegram: { allowFrom: [] } } });
    const run = world.spawn(command.split(' '));
    const written = () => `${run.output}${world.read(join(world.home, 'logs/nodgate.log'))}`;
    await eventually('the advice', () => written().includes('pair') && written().includes('nodgate status'));
    expect(written()).not.toMatch(/[\da-f]{64}/);
    expect(/\/pair \d/.test(written())).toBe(command === 'start');
  },
);

test('nodgate pair adds an owner, the others are told, and /owners remove shuts them out again', async () => {
  const world = await World.start();
  const pair = world.spawn(['pair']);
  expect(await pair.exited).toBe(0);
  await world.reply(`/pair ${codeIn(pair.output)}`, { from: 1002, name: 'Mei *Lin*' });
  await world.telegram.sees('Mei *Lin* (telegram:1002) has paired', { chat: 1001 });
  expect((await world.reply('hello', { from: 1002 })).text).toBe('OK.');

  expect((await world.reply('/owners remove telegram:1001')).text).toContain('allowFrom');
  expect((await world.reply('/owners remove telegram:1002')).text).not.toContain('1002');
  expect((await world.reply('hello', { from: 1002 })).text).toContain('This bot is private');
});

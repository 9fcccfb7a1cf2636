// The journeys of delivery.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { joinChat } from './kit.ts';

const textsOf = (world) => world.telegram.messages.map(({ text }) => text);

describe('the link', () => {
  test.each([
    ['a rival poller', { code: 409, description: 'Conflict: terminated by other getUpdates' }, 'Another process'],
    ['a poll that hangs', 'hang', 'Cannot reach Telegram'],
  ])('%s shows as down, while the terminal still works', async (_name, fault, reason) => {
    const world = await World.create({ channels: { telegram: { pollSeconds: 1 } } });
    world.telegram.intercept = (method) => (method === 'getUpdates' ? fault : undefined);
    await world.start();
    const terminal = await joinChat(world);
    const task = world.task();
    await terminal.type(task.words, task.answer);
    await eventually('the fault to be noticed', () => world.log.includes('not receiving'));

    expect(await terminal.type('/status', 'terminal: receiving')).toContain(`telegram: down. ${reason}`);
  });

  test('an outage shows as down; after it and five lost connections, each message has one reply', async () => {
    const world = await World.create();
    world.telegram.intercept = () => ({ code: 502, description: 'Bad Gateway' });
    const tasks = [world.ask()];
    await world.start();
    await eventually('the outage to be noticed', () => world.log.includes('not receiving'));
    const terminal = await joinChat(world);
    expect(await terminal.type('/status', 'terminal: receiving')).toMatch(/telegram: down.*502/);
    world.telegram.intercept = undefined;
    await world.telegram.sees(tasks[0].answer);

    let drops = 0;
    world.telegram.intercept = (method) => (method === 'getUpdates' && drops-- > 0 ? 'drop' : undefined);
    for (let round = 0; round < 5; round++) {
      await world.telegram.polling();
      drops = 1;
      tasks.push(await world.turn());
    }
    await world.telegram.polling();
    expect(textsOf(world)).toEqual(tasks.map(({ answer }) => answer));
    expect((await world.reply('/status')).text).toContain('telegram: receiving');
  });
});

// The journeys of cards.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { codeOf, World } from '../support/gateway.ts';
import { answer, bash, labels, write } from './cards-support.ts';

describe('for the rest of the session', () => {
  test('Always allow covers that tool but not what asks each time, and ends with /new or a restart', async () => {
    const world = await World.start();
    const task = world.ask([write('a'), write('b'), write('../outside'), bash('touch c')]);
    expect((await answer(world, '1 of 4', 'Always allow')).text).toContain(
      'From now on: any writing of a whole file in scope runs unasked',
    );
    const outside = await world.card('outside');
    expect(labels(outside)).toEqual(['Approve', 'Edit', 'Deny']);
    expect((await world.reply(`/always ${codeOf(outside)}`)).text).toContain('does not offer that');
    await answer(world, 'outside', 'Approve');
    await answer(world, 'touch c', 'Deny');
    await world.telegram.sees(task.answer);
    await world.turn(write('d'));
    expect(['a', 'b', '../outside', 'd'].map((name) => world.read(name))).toEqual(Array(4).fill('new\n'));

    await world.reply('/new');
    const afterNew = world.ask(write('e'));
    await answer(world, 'project/e', 'Always allow');
    await world.telegram.sees(afterNew.answer);
    await world.restart();
    world.ask(write('f'));
    await world.card('project/f');
    expect(world.read('f')).toBeUndefined();
  });
});

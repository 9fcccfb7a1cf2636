// The journeys of subtasks.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { bash, delegating, FULL_AUTO, held } from './kit.ts';

const look = call('list_dir', { path: '.' });
const costing = (usd, block) => ({ blocks: [block], usage: { input_tokens: 0, output_tokens: usd * 100_000 } });

describe('subtasks', () => {
  test('that each need an approval ask one at a time, across kill -9, and each command runs once', async () => {
    const world = await World.start();
    const names = ['north', 'south', 'west'];
    const parts = names.map((name) => world.task(bash(`echo ${name} >> log`)));
    const task = world.ask(delegating(...parts.map((part, at) => ({ ...part, title: names[at] }))));
    await world.telegram.sees(/(🔐 \w+\s*){3}/u);

    const order = [];
    for (const turn of [0, 1, 2]) {
      const card = await eventually('the next card', () =>
        world.cards.find(({ text }) => !order.some((name) => text.includes(name))),
      );
      await world.reply('/status');
      expect(world.cards).toEqual([card]);
      order.push(/For subtask “(\w+)”/.exec(card.text)[1]);
      expect(card.text).toContain(`echo ${order.at(-1)}`);
      if (turn === 1) await world.restart();
      world.telegram.press(card, 'Approve');
      await world.telegram.sees(new RegExp(`Subtasks · ${turn + 1}/3`));
    }
    await world.telegram.sees(task.answer);
    expect(world.read('log')).toBe(`${order.join('\n')}\n`);
    expect(order.toSorted()).toEqual(names);
    for (const { answer } of parts) {
      expect(task.results[0].text).toContain(answer);
      expect(world.count(answer)).toBe(0);
    }
    expect(world.count('Subtasks ·')).toBe(1);
    expect(task.requests).toHaveLength(2);
  });

  test('resume after kill -9, where a command that was cut off is not run again', async () => {
    const world = await World.start(FULL_AUTO);
    const thinking = held('Thought.');
    const [cut, slow] = [world.task(bash('echo ran >> log; sleep 600')), world.task(thinking)];
    const task = world.ask(delegating(cut, slow));
    await thinking.reached();
    await eventually('the command', () => world.read('log'));
    await world.kill();
    thinking.release();
    await world.start();
    await world.telegram.sees(task.answer);
    expect(cut.results[0].text).toContain('Outcome unknown');
    expect(task.results[0].text).toContain('Thought.');
    expect(world.read('log')).toBe('ran\n');
  });

  test("spend from their parent's budget, and stop together on one card", async () => {
    const world = await World.start({ limits: { turnUsd: 1 } });
    const steps = [held(costing(0.6, look)), held(costing(0.6, look))];
    const parts = steps.map((step) => world.task(step, look, look));
    const task = world.ask(delegating(...parts));
    await Promise.all(steps.map((step) => step.reached()));
    for (const step of steps) step.release();
    const card = await world.card('This task has cost $1.2');
    expect((await world.reply('/cost')).text).toContain('This session: $1.2');
    await world.restart();
    expect(world.cards).toEqual([card]);
    world.telegram.press(card, 'Continue');
    await world.telegram.sees(task.answer);
    for (const { answer } of parts) expect(task.results[0].text).toContain(answer);
  });
});

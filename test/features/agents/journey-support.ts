import { expect } from 'vitest';
import { call } from '../../fakes/anthropic.ts';

export const manage = (action, name, more = {}) => call('manage_agent', { action, name, ...more });
export const create = (name, more = {}) => manage('create', name, { persona: `You are ${name}.`, ...more });
export const system = (task) => JSON.stringify(task.requests.at(-1).system);
export const resultsOf = (task) =>
  task.requests
    .at(-1)
    .messages.at(-1)
    .content.filter(({ type }) => type === 'tool_result')
    .map(({ content }) => JSON.stringify(content));

/** Makes the calls in one reply, and expects each result to hold its words. */
export async function expectResults(world, rows) {
  const task = await world.turn(rows.map(([made]) => made));
  expect(resultsOf(task)).toEqual(rows.map(([, words]) => expect.stringContaining(words)));
}

import { call } from '../fakes/anthropic.ts';
import { eventually } from '../support/util.ts';

export const bash = (command, more) => call('run_bash', { command, ...more });
export const write = (path, content = 'new\n') => call('write_file', { path, content });
export const labels = (card) => card.buttons.map(({ text }) => text);

export async function answer(world, text, label) {
  const card = await world.card(text);
  world.telegram.press(card, label);
  await eventually('the card to close', () => card.buttons.length === 0);
  return card;
}

import { call } from '../../fakes/anthropic.ts';
import { eventually } from '../../support/util.ts';

export const create = (input) => call('manage_schedule', { action: 'create', ...input });

export async function approved(world, step) {
  const asking = world.ask(step);
  const card = await world.card();
  const { text } = card;
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(asking.answer);
  return { text, result: asking.results[0].text };
}

export const historyShows = (world, name, wanted) =>
  eventually(`${wanted} in the history`, async () =>
    wanted.test((await world.reply(`/schedules history ${name}`)).text),
  );

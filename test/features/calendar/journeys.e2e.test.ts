import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { movableClock } from '../../support/clock.ts';
import { OWNER, World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

const calendar = (input) => call('manage_calendar', input);

test('an event takes one card, reminds without the model, and is exported with the answer', async () => {
  const world = await World.create({ timezone: 'Asia/Shanghai', channels: { telegram: { guests: [2002] } } });
  const setAhead = movableClock(world);
  await world.start();
  const adding = world.ask(calendar({ action: 'add', title: 'Dentist', start: '2099-03-02T09:00', remind: [30] }));
  const card = await world.card('Dentist');
  expect(card.text).toContain('Mon 2099-03-02 09:00–10:00 (Asia/Shanghai)');
  await world.restart();
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(adding.answer);

  world.configure({ defaults: { mode: 'full-auto' } });
  await world.telegram.sees('The config was edited');
  const soon = Date.now() + 5 * 60_000;
  const task = await world.turn(
    calendar({ action: 'export' }),
    calendar({ action: 'list', from: '2099-03-01' }),
    calendar({ action: 'add', title: 'Tea', start: `${new Date(soon).toISOString().slice(0, 19)}Z`, remind: [0] }),
  );
  expect(task.results[1].text).toContain('"Dentist"');
  await eventually('the export', () => world.telegram.messages.find(({ file }) => file?.name.endsWith('.ics')));
  const requests = world.model.requests.length;
  setAhead(soon - Date.now());
  world.telegram.say('/think');
  expect(await world.telegram.sees('⏰ Reminder')).toMatchObject({ chat: OWNER, text: expect.stringContaining('Tea') });
  expect(world.model.requests).toHaveLength(requests);

  for (const who of [{ chat: -500, mention: true }, { from: 2002 }]) {
    const looking = world.task(calendar({ action: 'list', from: '2099-03-01' }));
    world.telegram.say(looking.words, who);
    await world.telegram.sees(looking.answer);
    expect(looking.results).toMatchObject([{ failed: true, text: expect.stringContaining('private') }]);
  }
});

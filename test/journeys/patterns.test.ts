import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';

test('patterns that could take years get their answers, and the gateway goes on', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'full-auto' } });
  const name = 'n'.repeat(60);
  world.write(`${name}.txt`, '');
  world.write('slow.ics', `BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Slow\nX${';a=b'.repeat(1_000_000)}:c\nEND:VEVENT\n`);
  const { results } = await world.turn([
    call('find_files', { pattern: `${'?*'.repeat(12)}.pdf` }),
    call('find_files', { pattern: `${'?*'.repeat(12)}.txt` }),
    call('manage_schedule', { action: 'create', name: 'A', reminder: 'A', cron: '0-99999999999 * * * *' }),
    call('manage_calendar', { action: 'import', path: 'slow.ics' }),
  ]);
  expect(results.map(({ text }) => text)).toEqual(
    ['Nothing found', `${name}.txt`, 'a range in it is not valid', '"Slow": It takes too long'].map((text) =>
      expect.stringContaining(text),
    ),
  );
});

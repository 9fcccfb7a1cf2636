import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  calmMsFor,
  firstState,
  MAX_CHANGES,
  nextState,
  WINDOW_MS,
} from '../../../../src/features/automations/watches/next-state.ts';

const SECOND = 1000;
const CALM_MS = calmMsFor(10 * SECOND);
const LOOKS = { '+': { kind: 'good' }, '-': { kind: 'bad' }, '?': { kind: 'offline' } };
const seed = Number(process.env.SEED ?? 1);

/** Each character is a look: good, bad, offline, or a letter for good with that content. The state is stored between them. */
function play(looks, gapsMs = []) {
  let [state, now] = [firstState(0), 0];
  const alerts = [];
  for (const [index, look] of [...looks].entries()) {
    now += gapsMs[index] ?? 10 * SECOND;
    const next = nextState(state, LOOKS[look] ?? { kind: 'good', mark: look }, now, CALM_MS);
    state = JSON.parse(JSON.stringify(next.state));
    if (next.alert) alerts.push({ ...next.alert, index, now });
  }
  return { state, alerts };
}

const said = (looks) =>
  play(looks).alerts.map(({ index, health, isContentChanged, muting }) =>
    [index, health, isContentChanged && 'changed', muting?.phase].filter((part) => part === 0 || part).join(' '),
  );

test.each([
  ['+++', []],
  ['+-+-+', []],
  ['---', ['1 failing']],
  ['+--+', ['2 failing', '3 recovered']],
  ['+????+', []],
  ['+-?-+', []],
  ['--??--+', ['1 failing', '6 recovered']],
  ['aabb', ['2 up changed']],
  ['a--a', ['2 failing', '3 recovered']],
  ['a--b', ['2 failing', '3 recovered changed']],
  ['--a', ['1 failing', '2 recovered']],
])('the looks %s say %j', (looks, expected) => {
  expect(said(looks)).toEqual(expected);
});

test('the time down counts from the first bad look, and a bad look from before a sleep confirms nothing', () => {
  expect(play('+---+').alerts[1].downMs).toBe(30 * SECOND);
  expect(play('+--+', [0, 0, 8 * WINDOW_MS]).alerts).toEqual([]);
});

test('one that keeps flipping says so once, and sums up when it has settled', () => {
  const { alerts } = play('--+'.repeat(20) + '+'.repeat(100));
  expect(alerts.map(({ muting }) => muting?.phase)).toEqual([...Array(4).fill(undefined), 'begins', 'ends']);
  expect(alerts.at(-1)).toMatchObject({ health: 'up', muting: { changes: 35 } });
});

test('a page that changes at every look is summed up each hour', () => {
  expect(said('ab'.repeat(600)).slice(5)).toEqual(['365 up goes-on', '725 up goes-on', '1085 up goes-on']);
});

const histories = fc.array(
  fc.tuple(
    fc.constantFrom(...'aab---?'),
    fc.constantFrom(2, 10, 10, 60, 900).map((seconds) => seconds * SECOND),
  ),
  { maxLength: 300, size: 'max' },
);
const played = (history, more = '') =>
  play(
    history.map(([look]) => look).join('') + more,
    history.map(([, gap]) => gap),
  );

test('whatever happened, once it stays the same the last message is true, and further looks change nothing', () => {
  const steady = CALM_MS / (10 * SECOND) + 3;
  fc.assert(
    fc.property(histories, fc.constantFrom('a', '-'), (history, look) => {
      const { state, alerts } = played(history, look.repeat(steady));
      expect(alerts.at(-1)?.health === 'failing').toBe(look === '-');
      expect(state.muted).toBeUndefined();
      expect(played(history, look.repeat(steady + 5))).toEqual({ state, alerts });
    }),
    { seed, numRuns: 200 },
  );
});

test('a failure is told only after two bad looks in a row, offline says nothing, and messages are few', () => {
  fc.assert(
    fc.property(histories, (history) => {
      const { state, alerts } = played(history);
      expect(state.changedAt.length).toBeLessThanOrEqual(MAX_CHANGES);
      for (const { index, health, muting, now } of alerts) {
        expect(history[index][0]).not.toBe('?');
        if (health === 'failing' && !muting) expect([history[index - 1][0], history[index][0]]).toEqual(['-', '-']);
        const inTenMinutes = alerts.filter((other) => other.now <= now && other.now > now - CALM_MS);
        expect(inTenMinutes.length).toBeLessThanOrEqual(MAX_CHANGES + 1);
      }
    }),
    { seed, numRuns: 200 },
  );
});

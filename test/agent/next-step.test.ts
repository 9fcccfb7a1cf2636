import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextStep } from '../../src/agent/next-step.ts';

const [NOW, DEFER] = [1_000_000, 60_000];
const QUIET = { calls: [], lastRole: 'assistant', hasMessages: false, cardOpen: false, deferMs: DEFER, now: NOW };

const call = (state, more) => ({ state, entryId: 1, told: 'nothing', since: NOW, ...more });
const pending = (state) => call(state, { told: 'pending', since: NOW - 2 * DEFER });
const onCard = (...calls) => ({ calls, cardOpen: true });
const REQUEST = { kind: 'request' };

test.each([
  ['an answer ends the turn', {}, { kind: 'end' }],
  ['mail is answered', { hasMessages: true }, REQUEST],
  ['a request that was cut off is made again', { lastRole: 'user' }, REQUEST],
  ['results go back', { calls: [call('done'), call('denied')] }, REQUEST],
  ['results wait for a fresh card', onCard(call('done'), call('waiting')), { kind: 'sleep', until: NOW + DEFER }],
  ['a card that takes too long is reported as pending', onCard(call('waiting', { since: NOW - DEFER })), REQUEST],
  ['so is one when the person writes', { ...onCard(call('waiting')), hasMessages: true }, REQUEST],
  [
    'with only a pending call left, it sleeps for good',
    onCard(pending('waiting'), pending('planned')),
    { kind: 'sleep' },
  ],
  ['a late result is handed over', { calls: [pending('done')] }, REQUEST],
])('%s', (_name, situation, step) => {
  expect(nextStep({ ...QUIET, ...situation })).toEqual(step);
});

test("a reply's calls keep their order, and a later reply's pass a waiting card", () => {
  const calls = [call('done'), call('approved'), call('planned')];
  expect(nextStep({ ...QUIET, calls, hasMessages: true })).toEqual({ kind: 'calls', calls: calls.slice(1) });
  const later = call('planned', { entryId: 2 });
  expect(nextStep({ ...QUIET, ...onCard(pending('waiting'), pending('planned'), later) }).calls).toEqual([later]);
});

test('a turn never ends with work left, and never sleeps with nothing to wake it', () => {
  const anyCall = fc.record({
    state: fc.constantFrom('planned', 'waiting', 'approved', 'running', 'done', 'denied'),
    entryId: fc.integer({ min: 1, max: 3 }),
    told: fc.constantFrom('nothing', 'pending'),
    since: fc.integer({ min: NOW - 2 * DEFER, max: NOW }),
  });
  const situations = fc.record({
    calls: fc.array(anyCall, { maxLength: 4 }).map((calls) => calls.sort((a, b) => a.entryId - b.entryId)),
    lastRole: fc.constantFrom('user', 'assistant'),
    hasMessages: fc.boolean(),
    cardOpen: fc.boolean(),
  });
  fc.assert(
    fc.property(situations, (situation) => {
      const { calls, hasMessages, cardOpen, lastRole } = situation;
      const step = nextStep({ ...QUIET, ...situation });
      expect(step.kind === 'end').toBe(calls.length === 0 && !hasMessages && lastRole === 'assistant');
      if (step.kind !== 'sleep') return;
      expect([cardOpen, hasMessages]).toEqual([true, false]);
      expect(step.until ?? Number.POSITIVE_INFINITY).toBeGreaterThan(NOW);
    }),
    { numRuns: 1000 },
  );
});

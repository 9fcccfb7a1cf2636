import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assemble, staleness } from '../../../src/gateway/intake/arrivals.ts';

const NOW = Date.UTC(2030, 0, 1);
const HOUR = 3_600_000;

function message(text, { from = 'a', age = 0, ...more } = {}) {
  const moment = { time: NOW - age };
  return { kind: 'message', text, sender: { id: from }, attachments: [], addressed: true, moment, ...more };
}
const piece = (text, more) => message(text, { partial: true, ...more });
const wholesOf = (events, gapMs = 0) =>
  assemble(
    events.map((event, id) => ({ id, event, receivedAt: NOW + id * gapMs })),
    NOW,
  );
const textsOf = (...args) => wholesOf(...args).map(({ event }) => event.text);

test('ordinary messages neither wait nor merge', () => {
  expect(wholesOf([message('one'), message('two')])).toMatchObject([{ completeAt: 0 }, { completeAt: 0 }]);
});

test('a piece waits for the next, and the last one completes the message at once', () => {
  expect(wholesOf([piece('one')])[0].completeAt).toBeGreaterThan(NOW);
  expect(wholesOf([piece('one'), piece('two'), message('three'), message('next')], 900)).toMatchObject([
    { ids: [0, 1, 2], event: { text: 'one\ntwo\nthree' }, completeAt: 0 },
    { ids: [3] },
  ]);
});

test('a late message, a command and a press are no part of a paste', () => {
  expect(textsOf([piece('one'), message('two')], 5000)).toEqual(['one', 'two']);
  expect(textsOf([piece('one'), message('stop')])).toEqual(['one', 'stop']);
  expect(wholesOf([piece('one'), { kind: 'press', sender: { id: 'a' } }])).toHaveLength(2);
});

test("an album is addressed if any item is, and another person's message does not break it", () => {
  const item = (name, more) => piece('', { attachments: [{ name }], addressed: false, ...more });
  expect(wholesOf([item('1'), message('hi', { from: 'b' }), item('2', { addressed: true })])).toMatchObject([
    { event: { addressed: true, attachments: [{ name: '1' }, { name: '2' }] } },
    { event: { text: 'hi' } },
  ]);
});

test('a backlog merges, but not across a command, nor with what is fresh or meant for others', () => {
  const old = (text, more) => message(text, { age: 2 * HOUR, ...more });
  const events = [old('a'), old('b'), old('/new'), old('c'), old('chatter', { addressed: false }), message('d')];
  expect(textsOf(events)).toEqual(['a\nb', '/new', 'c', 'chatter', 'd']);
});

test('a message is stale only after an hour, and never for a clock that runs ahead', () => {
  const ages = [-2 * HOUR, HOUR, HOUR + 1];
  expect(ages.map((age) => staleness(message('', { age }), NOW))).toEqual([undefined, undefined, HOUR + 1]);
});

test("every arrival ends in exactly one message of its own sender's, in order and with its words", () => {
  const traits = fc.record({
    from: fc.constantFrom('a', 'b'),
    partial: fc.boolean(),
    addressed: fc.boolean(),
    age: fc.constantFrom(0, 2 * HOUR),
  });
  const event = fc.tuple(fc.constantFrom('x', '好', '/stop'), traits).map((parts) => message(...parts));
  fc.assert(
    fc.property(fc.array(event), fc.nat(2000), (events, gapMs) => {
      const wholes = wholesOf(events, gapMs);
      for (const from of ['a', 'b']) {
        const theirs = wholes.filter((whole) => whole.event.sender.id === from).flatMap(({ ids }) => ids);
        expect(theirs).toEqual([...events.keys()].filter((id) => events[id].sender.id === from));
      }
      for (const whole of wholes) expect(whole.event.text).toBe(whole.ids.map((id) => events[id].text).join('\n'));
    }),
  );
});

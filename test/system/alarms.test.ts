import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Alarms } from '../../src/system/alarms.ts';

const DAY = 86_400_000;
let alarms;
let rung;

const set = (key, at) => alarms.set(key, at, () => rung.push(`${key}@${Date.now()}`));

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  rung = [];
  alarms = new Alarms((error) => rung.push(error.message));
});

afterEach(() => vi.useRealTimers());

test('rings each once at its time, on one timer, and keeps none when idle', () => {
  set('late', 200_000);
  set('moved', 5);
  set('moved', 50);
  set('cancelled', 10);
  alarms.cancel('cancelled');
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(DAY);
  expect(rung).toEqual(['moved@50', 'late@200000']);
  expect(vi.getTimerCount()).toBe(0);
});

test('rings within a minute of waking from sleep, however far off it was', () => {
  set('far', 90 * DAY);
  vi.advanceTimersByTime(1000);
  expect(rung).toEqual([]);
  vi.setSystemTime(91 * DAY);
  vi.advanceTimersByTime(60_000);
  expect(rung).toHaveLength(1);
});

test('an alarm may fail, cancel another or set itself again', () => {
  alarms.set('first', 10, () => {
    alarms.cancel('second');
    set('first', 20);
    throw new Error('failed');
  });
  set('second', 10);
  set('third', 10);
  vi.advanceTimersByTime(100);
  expect(rung).toEqual(['failed', 'third@10', 'first@20']);
});

test('clearing stops them all', () => {
  set('one', 10);
  alarms.clear();
  expect(vi.getTimerCount()).toBe(0);
});

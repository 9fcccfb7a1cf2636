import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchClock } from '../../src/gateway/clock-watch.ts';
import { pruning } from '../../src/gateway/pruning/pruning.ts';
import { Outbox } from '../../src/outbox/outbox.ts';
import { Database } from '../../src/store/database.ts';
import { Alarms } from '../../src/system/alarms.ts';
import { silentLog as log, scratchFolder } from '../support/util.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];
const START = Date.UTC(2026, 0, 1);

function running() {
  vi.useFakeTimers({ now: START, toFake: ['Date', 'setTimeout', 'clearTimeout', 'performance'] });
  const home = scratchFolder();
  const db = new Database(join(home, 'test.db'));
  onTestFinished(() => {
    vi.useRealTimers();
    db.close();
  });
  const alarms = new Alarms((error) => expect.unreachable(String(error)));
  const people = { ownersChats: () => [{ channel: 'telegram', chat: '1' }] };
  const config = () => ({ approval: { expireMinutes: 60 } });
  const parts = { home, db, alarms, log, people, config, outbox: new Outbox(db, String) };
  watchClock(parts, () => {});
  return parts;
}

test('nothing is pruned for a week after a leap, and then pruning goes on', async () => {
  const parts = running();
  const { db } = parts;
  db.run(`INSERT INTO strangers VALUES ('telegram:2', ?)`, START);
  const isKept = () => db.get('SELECT 1 FROM strangers') !== undefined;
  pruning(parts, []).start();
  vi.setSystemTime(START + 3000 * DAY);
  const passes = vi.spyOn(parts.alarms, 'set');
  const hasEnded = () => passes.mock.calls.some(([key, at]) => key === 'pruning' && at > Date.now() + DAY / 2);
  const nextPass = async () => {
    for (passes.mockClear(); !hasEnded(); await vi.dynamicImportSettled()) await vi.advanceTimersByTimeAsync(MINUTE);
  };
  await nextPass();
  expect(isKept()).toBe(true);

  for (const day of [4, 8]) {
    expect(isKept()).toBe(true);
    vi.setSystemTime(START + (3000 + day) * DAY);
    await nextPass();
  }
  expect(isKept()).toBe(false);
});

test('when the clock goes back, a retry keeps its wait, and a chat that was held is tried again', () => {
  const { db, alarms } = running();
  const retry = vi.fn();
  alarms.set('retry', START + 5000, retry);
  db.run(`INSERT INTO holds VALUES ('chat', ?, 1, 1, '{}')`, START + 5000);
  vi.setSystemTime(START - 400 * DAY);
  vi.advanceTimersByTime(MINUTE);
  expect(retry).toHaveBeenCalledOnce();
  expect(db.get('SELECT until FROM holds').until).toBeLessThanOrEqual(Date.now());
  expect(db.get('SELECT content FROM outbox').content).toContain('clock went back');
});

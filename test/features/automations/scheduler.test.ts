import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Automations } from '../../../src/features/automations/automations.ts';
import { Launcher } from '../../../src/features/automations/launcher.ts';
import { runIsWaiting } from '../../../src/features/automations/outages.ts';
import { RunQueue } from '../../../src/features/automations/run-queue.ts';
import { Runs } from '../../../src/features/automations/runs.ts';
import { Scheduler } from '../../../src/features/automations/scheduler.ts';
import { triggerFrom } from '../../../src/features/automations/trigger.ts';
import { Database } from '../../../src/store/database.ts';
import { Alarms } from '../../../src/system/alarms.ts';
import { scratchFolder } from '../../support/util.ts';

const HOUR = 3_600_000;
const address = { channel: 'chat', chat: '1' };
const REMINDER = { kind: 'reminder', text: 'Stretch' };
const task = (more) => ({ kind: 'task', text: 'Check', charter: { mode: 'ask', folders: [], commands: [], ...more } });

/** One automation on a real database and a fake clock. What is sent and begun is recorded. */
function setUp(asked, job, zone = 'UTC') {
  vi.useFakeTimers({ now: Date.parse('2026-03-01T12:00Z') });
  const db = new Database(join(scratchFolder(), 'test.db'));
  onTestFinished(() => {
    vi.useRealTimers();
    db.close();
  });
  const [sent, begun] = [[], []];
  const [automations, runs] = [new Automations(db), new Runs(db)];
  const alarms = new Alarms((error) => expect.unreachable(error.stack));
  const outbox = { send: (_to, { text }) => sent.push(text.en), addFootnote: (_to, { text }) => sent.push(text.en) };
  const end = (outcome, answer = '') =>
    queue.report({ unattended: true, sessionId: begun.length, outcome, answer, usd: 0 });
  const model = { isDown: false };
  const agent = {
    runUnattended: (message) => begun.push({ ...message, at: Date.now() }),
    stop: () => end('stopped'),
    isWaitingForModel: () => model.isDown,
    giveUp: () => 0,
  };
  const notes = { add: () => {} };
  const people = { hasOwner: () => true, chatWithOwner: (near) => near };
  const launcher = new Launcher({
    ...{ outbox, agents: { get: () => undefined }, chats: { language: () => 'en' } },
    ...{ agent, people, runs, notes, mask: (text) => text },
  });
  const queue = new RunQueue({ db, outbox, automations, runs, launcher, agent, notes });
  queue.on('stuck', (automation, why) => scheduler.suspend(automation, why));
  const parts = { db, alarms, outbox, automations, runs, queue, people, agent, notes };
  const scheduler = new Scheduler(parts);
  scheduler.create('a2aa', { name: 'Job', address, zone, job, trigger: triggerFrom(asked, zone, Date.now()) });
  return {
    ...{ scheduler, queue, sent, begun, end, model },
    /** The current run fails to reach its model once more. */
    retry: (wasAnswered = false) =>
      runIsWaiting(parts, { sessionId: begun.length, wasAnswered, why: { en: 'ENOTFOUND', zh: '' } }),
    /** Moves the clock, and lets a minute pass. */
    jump: (ms) => {
      vi.setSystemTime(Date.now() + ms);
      if (ms < 0) scheduler.clockSetBack(-ms);
      vi.advanceTimersByTime(60_000);
    },
    stored: () => automations.byCode('a2aa'),
    states: () => runs.latest(1).map(({ state }) => state),
    restart: () => {
      alarms.clear();
      new Scheduler(parts).arm();
    },
  };
}

test('a daily task keeps its time through a manual run and a restart', () => {
  const { scheduler, stored, begun, end, restart } = setUp({ cron: '0 8 * * *' }, task(), 'Asia/Shanghai');
  scheduler.run(stored());
  end('done');
  restart();
  vi.advanceTimersByTime(24 * HOUR);
  expect(begun.map(({ at }) => at)).toEqual(['2026-03-01T12:00Z', '2026-03-02T00:00Z'].map(Date.parse));
});

test('sleeping through six hourly runs makes up one, marked late', () => {
  const { begun, end, stored } = setUp({ every: '1h' }, task());
  vi.setSystemTime(Date.now() + 6.5 * HOUR);
  vi.advanceTimersByTime(60_000);
  end('done');
  vi.advanceTimersByTime(HOUR / 4);
  expect(begun.map(({ summary }) => summary)).toEqual(['Job (late)']);
  expect(stored().dueAt).toBe(Date.parse('2026-03-01T19:00Z'));
});

test('a single reminder is sent once without the agent, and leaves no timer', () => {
  const { sent, begun, stored } = setUp({ at: '20m' }, REMINDER);
  vi.advanceTimersByTime(24 * HOUR);
  expect([sent, begun, stored().state, vi.getTimerCount()]).toEqual([['⏰ Stretch'], [], 'finished', 0]);
});

test('single reminders that a wrong clock set off come again at their time, however many they are', () => {
  const { scheduler, sent, stored, jump } = setUp({ at: '1h' }, REMINDER);
  for (let more = 1; more < 12; more++) scheduler.create(`b${more}`, stored());
  jump(2 * HOUR);
  expect(sent.splice(0)).toEqual(Array(12).fill(expect.stringContaining('Late')));
  jump(-2 * HOUR);
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(HOUR);
  expect(sent).toEqual(Array(12).fill('⏰ Stretch'));
});

test('a single task that a wrong clock set off runs again only if its owner resumes it', () => {
  const { scheduler, sent, begun, stored, end, jump } = setUp({ at: '1h' }, task());
  jump(8 * HOUR);
  end('done');
  jump(-8 * HOUR);
  expect([sent, stored().state]).toEqual([[expect.stringContaining('ran early')], 'paused']);
  scheduler.resume(stored());
  expect(begun).toHaveLength(1);
  vi.advanceTimersByTime(HOUR);
  expect(begun.map(({ summary }) => summary)).toEqual(['Job (late)', 'Job']);
});

test('a reminder that came on time is not repeated by a clock that is wrongly behind for a while', () => {
  const { sent, jump } = setUp({ at: '1h' }, REMINDER);
  vi.advanceTimersByTime(2 * HOUR);
  jump(-8 * HOUR);
  jump(8 * HOUR);
  expect(sent).toEqual(['⏰ Stretch']);
});

test('runs never overlap, and the history stays short', () => {
  const { begun, end, states } = setUp({ every: '1h' }, task());
  vi.advanceTimersByTime(50 * HOUR);
  expect(begun).toHaveLength(1);
  end('done');
  vi.advanceTimersByTime(HOUR);
  expect(states()).toEqual(['running', ...Array(19).fill('skipped')]);
});

test('three failures running pause it with one notice, and resuming makes nothing up', () => {
  const { scheduler, stored, sent, begun, end } = setUp({ every: '1h' }, task());
  for (const outcome of ['failed', 'failed', 'done', 'failed', 'failed', 'failed']) {
    expect(stored().state).toBe('active');
    vi.advanceTimersByTime(HOUR);
    end(outcome);
  }
  vi.advanceTimersByTime(24 * HOUR);
  expect(sent).toEqual([expect.stringContaining('paused')]);
  scheduler.resume(stored());
  expect([begun.length, stored().dueAt - Date.now(), stored().failures]).toEqual([6, HOUR, 0]);
});

test('a task whose agent is gone pauses rather than run without its limits', () => {
  const { sent, begun, stored } = setUp({ every: '1h' }, task({ agent: 'ops' }));
  vi.advanceTimersByTime(3 * HOUR);
  expect([sent, begun, stored().state]).toEqual([[expect.stringContaining('"ops"')], [], 'paused']);
});

test('webhook calls wait their turn in a bounded line, which outlasts a pause but not a deletion', () => {
  const { scheduler, queue, stored, begun, end } = setUp({ webhook: true }, task());
  const answers = Array.from({ length: 22 }, (_, index) => queue.deliver(stored(), `call ${index}`));
  expect(answers).toEqual([...Array(21).fill('accepted'), 'full']);
  end('done');
  scheduler.pause(stored());
  expect(queue.deliver(stored(), 'more')).toBe('paused');
  scheduler.resume(stored());
  scheduler.delete(stored());
  expect(begun.map(({ blocks }) => blocks.at(-1).text.split('\n')[1])).toEqual(['call 0', 'call 1', 'call 2']);
});

test('a run that waits for its model gives way to the next, which is no failure, and the chat hears of it once', () => {
  const { sent, begun, stored, states, model, retry, end } = setUp({ every: '20m' }, task());
  model.isDown = true;
  for (let run = 0; run < 8; run++) {
    vi.advanceTimersByTime(HOUR / 3);
    retry();
    expect(sent).toHaveLength(run < 3 ? 0 : 1);
  }
  expect(sent[0]).toMatch(/not been able to reach its model for 60 min/);
  expect(states()).toEqual(['running', ...Array(7).fill('skipped')]);
  expect(stored()).toMatchObject({ state: 'active', failures: 0 });
  expect(JSON.stringify(begun.at(-1).blocks)).toContain('could not reach its model');
  end('done');
  expect(stored()).toMatchObject({ waitingSince: null, isWaitingTold: 0 });
});

test('a one-off is given up only after an hour without an answer, and is kept until it is done', () => {
  const { scheduler, sent, stored, model, retry, end } = setUp({ at: '1h' }, task());
  model.isDown = true;
  vi.advanceTimersByTime(HOUR);
  retry();
  vi.advanceTimersByTime(2 * HOUR);
  retry(true);
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(HOUR);
  retry();
  expect([sent.length, stored().state]).toEqual([1, 'paused']);
  model.isDown = false;
  scheduler.run(stored());
  end('failed', 'No credit');
  expect([sent.length, stored().state]).toEqual([2, 'paused']);
  scheduler.run(stored());
  end('done');
  expect(stored().state).toBe('finished');
});

test('a run is told its last result, and the last report however long ago that was', () => {
  const { begun, end } = setUp({ every: '1h' }, task());
  vi.advanceTimersByTime(HOUR);
  end('done', 'The disk is 93% full.');
  for (let run = 0; run < 30; run++) {
    vi.advanceTimersByTime(HOUR);
    end('done');
  }
  expect(begun[0].blocks).toHaveLength(1);
  expect(begun.at(-1).blocks.map(({ text }) => text)).toEqual([
    expect.stringContaining('An earlier run, due 2026-03-01 13:00, reported'),
    '<nodgate-output>\nThe disk is 93% full.\n</nodgate-output>',
    expect.stringContaining('The last run, due 2026-03-02 18:00, had nothing to report.'),
    'Check',
  ]);
});

test('an update keeps the due time unless the trigger changes, and stops a run of the old task', () => {
  const { scheduler, stored, states } = setUp({ every: '1h' }, task());
  vi.advanceTimersByTime(1.5 * HOUR);
  const { dueAt } = stored();
  scheduler.update(1, { ...stored(), name: 'Other' });
  expect([stored().dueAt, states()]).toEqual([dueAt, ['running']]);
  scheduler.update(1, {
    ...stored(),
    job: task({ commands: ['df'] }),
    trigger: triggerFrom({ every: '5m' }, 'UTC', Date.now()),
  });
  expect([stored().dueAt - Date.now(), states()]).toEqual([HOUR / 12, ['stopped']]);
});

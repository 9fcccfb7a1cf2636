// Measures the CPU that stored schedules use while none is due.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSource } from './source.mjs';

const SCHEDULES = 1000;
const HOUR = 3_600_000;
const SETTLE_MS = 1000;

function draft(index) {
  const trigger =
    index % 2
      ? { kind: 'interval', ms: HOUR + index * 1000, from: Date.now() }
      : { kind: 'cron', pattern: `${index % 60} ${(new Date().getUTCHours() + 12) % 24} * * *` };
  const address = { channel: 'bench', chat: '1' };
  return { name: `Reminder ${index}`, address, trigger, zone: 'UTC', job: { kind: 'reminder', text: 'Stretch' } };
}

/** The whole process's CPU time, in milliseconds for each second of waiting with 1,000 schedules. */
export async function idleSchedulesCpuMs(seconds = 3) {
  const { Alarms, Automations, Database, Scheduler } = await loadSource('schedules', [
    'features/automations/automations',
    'features/automations/scheduler',
    'store/database',
    'system/alarms',
  ]);
  const folder = mkdtempSync(join(tmpdir(), 'nodgate-bench-'));
  const db = new Database(join(folder, 'bench.db'));
  const alarms = new Alarms((error) => {
    throw error;
  });
  try {
    const automations = new Automations(db);
    const scheduler = new Scheduler({ db, alarms, automations });
    for (let index = 0; index < SCHEDULES; index++) scheduler.create(automations.freshCode(), draft(index));
    const waiting = automations.due(Date.now() + 24 * HOUR).length;
    if (waiting !== SCHEDULES) throw new Error(`Only ${waiting} schedules are waiting.`);
    await sleep(SETTLE_MS);
    const before = process.cpuUsage();
    await sleep(seconds * 1000);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / seconds;
  } finally {
    alarms.clear();
    db.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

// Notices that the clock has jumped, while running or since the last run, and tells the owners.

import { duration } from '../i18n/format.ts';
import { type Text, t } from '../i18n/text.ts';
import { LEAP_MS, lastSeen, noteTime, shortenWaits } from '../store/clock.ts';
import { JUMP_MS } from '../system/alarms.ts';
import type { Core } from './core.ts';
import { tellOwners } from './people.ts';

const NOTE_EVERY_MS = 3_600_000;

type Dependencies = Pick<Core, 'db' | 'alarms' | 'outbox' | 'people' | 'config' | 'log'>;

function warning(jump: number): Text {
  const { en, zh } = duration(Math.abs(jump));
  return jump < 0
    ? t(
        `⚠️ This computer's clock went back ${en}. If it is wrong now, set it right: schedules follow it.`,
        `⚠️ 这台电脑的时钟往回调了 ${zh}。如果现在的时间不对，请校准，定时任务以它为准。`,
      )
    : t(
        `⚠️ This computer's clock is ${en} ahead of when Nodgate last ran. If that is wrong, set it right. No old records are cleared for a week.`,
        `⚠️ 这台电脑的时钟距 Nodgate 上次运行已过去 ${zh}。如果时间不对，请校准。一周内不会清理旧记录。`,
      );
}

/** Call it before anything sets an alarm for a stored time. `onSetBack` runs in the transaction that records the jump. */
export function watchClock(
  { db, alarms, outbox, people, config, log }: Dependencies,
  onSetBack: (ms: number) => void,
): void {
  const look = (measured?: number): void => {
    const now = Date.now();
    alarms.set('clock', now + NOTE_EVERY_MS, look);
    db.transaction(() => {
      const jump = measured ?? now - (lastSeen(db) ?? now);
      noteTime(db, now, jump > LEAP_MS);
      if (jump >= -JUMP_MS && jump <= LEAP_MS) return;
      if (jump < 0) {
        shortenWaits(db, now, config().approval.expireMinutes * 60_000);
        onSetBack(-jump);
      }
      log.warn({ jumpMs: jump }, 'the clock jumped');
      tellOwners({ people, outbox }, warning(jump));
    });
  };
  alarms.on('jump', (ms) => alarms.set('clock', Date.now(), () => look(ms)));
  look();
}

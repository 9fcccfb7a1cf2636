// Calendar events, and their reminders.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import { zoneName } from '../../system/calendar.ts';
import { manageCalendar } from './manage-calendar.ts';
import { Reminders } from './reminders.ts';
import { EventStore } from './store.ts';

export function calendar({ db, alarms, outbox, log, people, config }: Core): Feature {
  const events = new EventStore(db);
  const zone = (): string => zoneName(config().timezone);
  const reminders = new Reminders({
    ...{ db, events, alarms, outbox, log, zone },
    chatFor: (address) => (people.hasOwner(address) ? address : people.ownersChats()[0]),
  });
  return {
    tools: [manageCalendar(events, zone, () => db.afterCommit(() => reminders.arm()))],
    start: () => reminders.resume(),
    onConfigChanged: () => reminders.resume(),
    onClockSetBack: () => {
      // Without a leap before it, the step back may be the wrong one, and old reminders would all come again.
      if (!isClockInDoubt(db, Date.now())) return;
      events.rewind(Date.now());
      db.afterCommit(() => reminders.arm());
    },
    close: () => reminders.close(),
  };
}

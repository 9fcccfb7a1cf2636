// Calendar events, and their reminders.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { manageCalendar } from './manage-calendar.ts';
import { Reminders } from './reminders.ts';
import { EventStore } from './store.ts';

export function calendar(core: Core): Feature {
  const events = new EventStore(core.db);
  const reminders = new Reminders({ ...core, events });
  return {
    tools: [manageCalendar({ ...core, events, reminders })],
    start: () => reminders.resume(),
    onConfigChanged: () => reminders.resume(),
    onClockSetBack: () => reminders.clockSetBack(),
    close: () => reminders.close(),
  };
}

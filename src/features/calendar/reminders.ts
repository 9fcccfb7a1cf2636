// A reminder enters the outbox in the transaction that advances its event's due time, so it is queued exactly once.
import type { Address } from '../../channels/contract.ts';
import type { Core } from '../../gateway/core.ts';
import { joined, t } from '../../i18n/text.ts';
import { unpack } from '../../outbox/address.ts';
import { isClockInDoubt } from '../../store/clock.ts';
import { zoneName } from '../../system/calendar.ts';
import { occurrenceLines } from './describe.ts';
import { MINUTE } from './local-time.ts';
import type { Series } from './series.ts';
import type { EventStore, StoredEvent } from './store.ts';
import { withReminderTimeLimit } from './time-limits.ts';

const ALARM = 'calendar';
const LATE_AFTER_MS = 2 * MINUTE;
const MAX_BATCH_MS = 1000;

interface Dependencies extends Pick<Core, 'db' | 'config' | 'alarms' | 'outbox' | 'people' | 'log'> {
  events: EventStore;
}

export class Reminders {
  #closed = false;

  constructor(private readonly deps: Dependencies) {}

  /** Call it at the start, and when the config has changed. */
  resume(): void {
    const { events } = this.deps;
    if (events.nextReminderAt() !== undefined) events.rezone(this.#zone());
    this.arm();
  }

  arm(): void {
    const at = this.deps.events.nextReminderAt();
    if (at === undefined) this.deps.alarms.cancel(ALARM);
    else this.#setAlarm(at);
  }

  /** Makes the reminders due again that were passed while the clock was ahead. */
  clockSetBack(): void {
    const { db, events } = this.deps;
    // Unless the clock jumped ahead first, this step back may be the error, and old reminders would be sent again.
    if (!isClockInDoubt(db, Date.now())) return;
    events.rewind(Date.now());
    db.afterCommit(() => this.arm());
  }

  close(): void {
    this.#closed = true;
  }

  #zone(): string {
    return zoneName(this.deps.config().timezone);
  }

  /** The chat in which the event was saved, or an owner's private chat if that one no longer has an owner. */
  #chatFor(savedIn: Address): Address | undefined {
    const { people } = this.deps;
    return people.hasOwner(savedIn) ? savedIn : people.ownersChats()[0];
  }

  #setAlarm(at: number): void {
    if (this.#closed) return;
    this.deps.alarms.set(ALARM, at, () =>
      this.#sendDue().catch((error: unknown) => {
        this.deps.log.error({ err: error }, 'calendar reminders could not be stored');
        this.#setAlarm(Date.now() + MINUTE);
      }),
    );
  }

  async #sendDue(): Promise<void> {
    const [{ Series }, { Zones }] = await Promise.all([import('./series.ts'), import('./zones.ts')]);
    if (this.#closed) return;
    const { db, events } = this.deps;
    const zones = new Zones(this.#zone());
    const now = Date.now();
    const began = performance.now();
    db.transaction(() => {
      for (const event of events.due(now)) {
        this.#remind(event, () => Series.parse(event.ics, zones), now);
        // The rest are still due, so the alarm fires again at once.
        if (performance.now() - began > MAX_BATCH_MS) break;
      }
    });
    this.arm();
  }

  #remind({ id, address, remindedTo }: StoredEvent, read: () => Series, now: number): void {
    const { events, outbox, log } = this.deps;
    const zone = this.#zone();
    let found: Partial<ReturnType<Series['reminders']>> = {};
    try {
      found = withReminderTimeLimit(() => read().reminders(remindedTo, now));
    } catch (error) {
      // One event must not hold up the others' reminders.
      log.error({ err: error, event: id }, 'the reminders of an event could not be worked out');
    }
    const { due, next } = found;
    events.advance(id, { remindedTo: Math.max(now, remindedTo), remindAt: next?.at, zone });
    const chat = this.#chatFor(unpack(address));
    if (!due || !chat) return;
    const heading =
      now - due.at > LATE_AFTER_MS ? t('⏰ Reminder (late)', '⏰ 日程提醒（补发）') : t('⏰ Reminder', '⏰ 日程提醒');
    outbox.send(chat, { text: joined([heading, ...occurrenceLines(due.occurrence, zone)]) });
  }
}

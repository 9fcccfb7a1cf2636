// While the database cannot be written, work waits. The owners are told directly, since the outbox is in the database.
import { randomUUID } from 'node:crypto';
import type { Address } from '../channels/contract.ts';
import { plainText } from '../i18n/markdown.ts';
import { joined, type Language, t } from '../i18n/text.ts';
import { withoutThread } from '../outbox/address.ts';
import { isOutage, StorageFault } from '../store/faults.ts';
import type { Core } from './core.ts';

const RETRY_EVERY_MS = 2000;
/** A disk that hovers at full, or a damaged page that is read again and again, must not flood a chat. */
const QUIET_MS = 10 * 60_000;

const WAITING = t('Work waits, and carries on by itself afterwards.', '任务已暂停，问题解决后会自动继续。');
const RECOVERED = t(
  '✅ Nodgate can store things again, and carries on. If a message from the meantime gets no answer, send it again.',
  '✅ Nodgate 已能正常保存，任务继续。这期间发的消息如果没有回复，请重发。',
);

type Dependencies = Pick<Core, 'db' | 'alarms' | 'outbox' | 'chats' | 'people' | 'log' | 'channels' | 'announce'>;

export class StorageWatch {
  readonly #toldAt = new Map<string, number>();
  /** Cached, since a damaged database may no longer be readable. */
  #owners: { address: Address; language: Language }[] = [];
  #timer: NodeJS.Timeout | undefined;
  #mustReportRecovery = false;

  constructor(private readonly deps: Dependencies) {}

  start(): void {
    const { db } = this.deps;
    this.#readOwners();
    db.on('fault', this.#deferFault);
    if (db.fault instanceof StorageFault) this.#deferFault(db.fault);
  }

  close(): void {
    this.deps.db.off('fault', this.#deferFault);
    clearInterval(this.#timer);
  }

  /** The transaction that failed has not been rolled back yet. */
  readonly #deferFault = (fault: StorageFault): void => queueMicrotask(() => this.#onFault(fault));

  #onFault(fault: StorageFault): void {
    // A lock is reported only if it is still there at the first retry.
    if (fault.kind !== 'locked') this.#tell(fault);
    if (!isOutage(fault) || this.#timer) return;
    // Every retry is an alarm. Holding them avoids paying for a reply, or repeating a send, that cannot be stored.
    this.deps.alarms.hold();
    this.#timer = setInterval(() => this.#retry(fault), RETRY_EVERY_MS).unref();
  }

  #retry(fault: StorageFault): void {
    const { db, alarms, outbox, log } = this.deps;
    try {
      if (fault.kind === 'full' && !db.hasFreeSpace()) throw fault;
      db.transaction(() => {
        db.probe();
        if (this.#mustReportRecovery) for (const { address } of this.#owners) outbox.send(address, { text: RECOVERED });
      });
    } catch (error) {
      this.#tell(isOutage(error) ? error : fault);
      return;
    }
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#mustReportRecovery = false;
    log.info('the database can be written again');
    alarms.release();
  }

  #tell(fault: StorageFault): void {
    const { log, channels, announce } = this.deps;
    const last = this.#toldAt.get(fault.kind);
    const isRepeat = isOutage(fault) && this.#mustReportRecovery;
    if (last !== undefined && (isRepeat || performance.now() - last < QUIET_MS)) return;
    this.#toldAt.set(fault.kind, performance.now());
    this.#mustReportRecovery ||= isOutage(fault);
    announce(fault.text);
    this.#readOwners();
    const text = joined([plainText(fault.text), isOutage(fault) && WAITING], '\n\n');
    for (const { address, language } of this.#owners) {
      // Not to a topic: nothing would try again if it is gone.
      channels
        .get(address.channel)
        ?.send(withoutThread(address), { kind: 'text', markdown: `⚠️ ${text[language]}` }, randomUUID())
        .catch((error: unknown) => log.warn({ err: error, address }, 'an owner could not be warned'));
    }
  }

  #readOwners(): void {
    const { people, chats, log } = this.deps;
    try {
      this.#owners = people.ownersChats().map((address) => ({ address, language: chats.language(address) }));
    } catch (error) {
      log.warn({ err: error }, "the owners' chats could not be read");
    }
  }
}

// Erases a conversation from every file in the home. `begin` stops its work and hides it, in one transaction. The rest
// is a row in `forgettings`: each step can be repeated, so a kill half-way only delays the end.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../agent/sessions/session.ts';
import type { Address } from '../../channels/contract.ts';
import { chatOf } from '../../console/outbox-messages.ts';
import { textOf } from '../../i18n/problem.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Person } from '../../outbox/chats.ts';
import { ON_REQUEST } from '../../tools/shell/job.ts';
import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { delayedText, erasedText } from './texts.ts';

const ALARM = 'forgetting';
const RETRY_MS = 10_000;
/** A call that ignores its stop is not waited for any longer. It finds its rows gone, so it stores nothing. */
const MAX_WAIT_MS = 30_000;
const POLL_MS = 20;

export class Forgetter {
  #isWorking = false;
  #isClosed = false;
  /** The sessions whose chat has been told of a delay. */
  readonly #delayed = new Set<number>();

  constructor(
    private readonly core: Core,
    private readonly features: Feature[],
  ) {}

  /** Call it in a transaction. `chat` is told when the session is gone. */
  begin(session: Session, by: Person, chat: Address): void {
    const { db, agent, jobs, sessions, chatSessions, mailbox, gate } = this.core;
    const { id } = session;
    for (const job of jobs.ofSession(id)) void jobs.stop(job.id, ON_REQUEST);
    agent.stop(id, by);
    gate.revokeAll(id);
    mailbox.clear(id);
    // Its end may just have queued a notice.
    db.run(`DELETE FROM outbox WHERE state = 'pending' AND session_id = ? AND receipt IS NULL`, id);
    chatSessions.detach(id);
    sessions.markForgotten(id);
    db.run('INSERT INTO forgettings (id, address) VALUES (?, ?)', id, pack(chat));
    db.afterCommit(() => this.resume());
  }

  /** Finishes what was begun. Call it at the start too. */
  resume(): void {
    if (!this.#isWorking) void this.#work();
  }

  close(): void {
    this.#isClosed = true;
    this.core.alarms.cancel(ALARM);
  }

  async #work(): Promise<void> {
    const { db, alarms, log } = this.core;
    this.#isWorking = true;
    try {
      while (!this.#isClosed) {
        const next = db.get<{ id: number; address: string }>('SELECT id, address FROM forgettings LIMIT 1');
        if (!next) return;
        await this.#finish(next.id, unpack(next.address));
      }
    } catch (error) {
      if (this.#isClosed) return;
      log.warn({ err: error }, 'a session is not erased yet');
      alarms.set(ALARM, Date.now() + RETRY_MS, () => this.resume());
    } finally {
      this.#isWorking = false;
    }
  }

  async #finish(id: number, chat: Address): Promise<void> {
    const { db, sessions, chatSessions, outbox } = this.core;
    const session = sessions.byId(id);
    // The console shows a session's own chat, and has gone on to the next session.
    const to = (): Address => (pack(chat) === pack(chatOf(session)) ? chatOf(chatSessions.at(chat)) : chat);
    try {
      const { erase } = await import('./erase.ts');
      const family = sessions.withDescendants(id);
      await this.#workEnded(id, family);
      const { isFolderKept } = await erase(this.core, this.features, session, family);
      db.transaction(() => {
        db.run('DELETE FROM forgettings WHERE id = ?', id);
        outbox.send(to(), { text: erasedText(session, isFolderKept) });
      });
    } catch (error) {
      if (!this.#isClosed && !this.#delayed.has(id)) outbox.send(to(), { text: delayedText(textOf(error)) });
      this.#delayed.add(id);
      throw error;
    }
  }

  /** A call that was stopped still stores its result and its changes. */
  async #workEnded(id: number, family: number[]): Promise<void> {
    const { db, agent, jobs, checkpoints } = this.core;
    const isBusy = (): boolean =>
      family.some((each) => agent.isWorkingOn(each)) ||
      jobs.ofSession(id).some(({ outcome }) => outcome === undefined) ||
      !!db.get(`SELECT 1 FROM recordings WHERE subject ->> 'sessionId' = ?`, id);
    for (const until = performance.now() + MAX_WAIT_MS; isBusy() && performance.now() < until; )
      await sleep(POLL_MS, undefined, { ref: false });
    await checkpoints.undoer.idle();
  }
}

// Edits and recalls. A message that still waits is replaced or withdrawn, and otherwise the agent is told.
// An edit is never a command or an answer to a card, and never starts a task.
import { hash } from 'node:crypto';
import { notice, words } from '../../agent/blocks.ts';
import { type IncomingMessage, joinsTurn, type QueuedMessage } from '../../agent/sessions/mailbox.ts';
import { senderNotice } from '../../agent/stored-blocks.ts';
import { policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import type { Amendment, InboundMessage, Sender } from '../../channels/contract.ts';
import { t } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Core } from '../core.ts';
import type { Arrived } from './arrivals.ts';
import { summaryOf } from './incoming-message.ts';
import type { Throttle } from './throttle.ts';

const NOT_RUN_AGAIN = t(
  '✏️ Editing a message does not run it again. To act on it, send a new message.',
  '✏️ 修改消息不会重新执行。如需处理，请再发一条消息。',
);

/** The column `inbox.written`. */
interface Written {
  sender: Sender;
  time: number;
  /** Of its latest text. Platforms also report edits that change no word. */
  digest: string;
}

/** The column `inbox.handed`: where the message went, if it went to the agent. */
interface Handed {
  sessionId: number;
  mailboxId: number;
  /** The mailbox holds this message's text and no other's. */
  alone: boolean;
}

interface InboxRow {
  id: number;
  address: string;
  event: string | null;
  written: string;
  handed: string | null;
  received_at: number;
}

interface Dependencies
  extends Pick<
    Core,
    | 'db'
    | 'people'
    | 'chats'
    | 'chatSessions'
    | 'mailbox'
    | 'turns'
    | 'cards'
    | 'agent'
    | 'outbox'
    | 'lifecycle'
    | 'engines'
  > {
  throttle: Pick<Throttle, 'admits'>;
  withoutSecrets(message: InboundMessage): InboundMessage;
}

const digestOf = (text: string): string => hash('sha256', text, 'base64url').slice(0, 16);

export class Amendments {
  constructor(private readonly deps: Dependencies) {}

  /** What to store with a message so that it can be amended. */
  recordOf({ sender, moment, text }: InboundMessage): string {
    return JSON.stringify({ sender, time: moment.time, digest: digestOf(text) } satisfies Written);
  }

  noteHandover({ id, laterIds = [], address }: Arrived, sessionId: number, mailboxId: number, alone: boolean): void {
    const handed: Handed = { sessionId, mailboxId, alone: alone && laterIds.length === 0 };
    const sql = 'UPDATE inbox SET handed = ? WHERE channel = ? AND event_id = ?';
    for (const each of [id, ...laterIds]) this.deps.db.run(sql, JSON.stringify(handed), address.channel, each);
  }

  /** Call it in a transaction. Returns the packed address if a message that waits in the inbox has changed. */
  apply({ channel, id, text: newText, editedAt = '' }: Amendment): string | undefined {
    const { db, chats, throttle, withoutSecrets } = this.deps;
    const sql = 'SELECT * FROM inbox WHERE channel = ? AND event_id = ? AND written IS NOT NULL';
    const row = db.get<InboxRow>(sql, channel, id);
    if (!row) return undefined;
    const written: Written = JSON.parse(row.written);
    const address = unpack(row.address);
    const waiting: InboundMessage | undefined = row.event ? JSON.parse(row.event) : undefined;
    const amended = withoutSecrets({
      kind: 'message',
      id: `${id}:${editedAt}`,
      address,
      direct: waiting?.direct ?? chats.isDirect(address),
      sender: written.sender,
      text: newText ?? '',
      attachments: [],
      addressed: true,
      moment: { time: written.time },
    });
    const text = newText === undefined ? undefined : amended.text;
    const digest = text === undefined ? 'recalled' : digestOf(text);
    const event = { ...amended, id: `${amended.id}:${digest}` };
    if (digest === written.digest || !throttle.admits(event) || !this.#isNew(event)) return undefined;

    db.run('UPDATE inbox SET written = ? WHERE id = ?', JSON.stringify({ ...written, digest }), row.id);
    if (!waiting) return void this.#afterRouting(row, amended, text);
    const replacement: Arrived | undefined = text === undefined ? undefined : { ...waiting, text, edited: true };
    db.run('UPDATE inbox SET event = ? WHERE id = ?', replacement ? JSON.stringify(replacement) : null, row.id);
    return row.address;
  }

  #isNew({ id, address }: InboundMessage): boolean {
    const sql = 'INSERT OR IGNORE INTO inbox (channel, event_id, address, received_at) VALUES (?, ?, ?, ?)';
    return this.deps.db.run(sql, address.channel, id, pack(address), Date.now()).changes > 0;
  }

  #afterRouting(row: InboxRow, amended: InboundMessage, text: string | undefined): void {
    const { people, mailbox, chatSessions, outbox } = this.deps;
    const { address, direct } = amended;
    const person = people.identify(amended);
    if (!person) return;
    const handed: Handed | undefined = row.handed ? JSON.parse(row.handed) : undefined;
    const queued = handed?.alone ? mailbox.byId(handed.mailboxId) : undefined;
    if (handed && queued) {
      const mailboxId = this.#replaceQueued(queued, text, amended.moment.time);
      this.deps.db.run('UPDATE inbox SET handed = ? WHERE id = ?', JSON.stringify({ ...handed, mailboxId }), row.id);
      return;
    }
    if (handed && handed.sessionId === chatSessions.currentAt(address)?.id) {
      const blocks = [
        ...(direct && person.owner ? [] : [senderNotice(person)]),
        notice(newsOf(this.#isLatest(row, handed), text)),
        ...(text ? [words(text)] : []),
      ];
      const news = { address, person, summary: '', blocks };
      const turn = this.#taskThatHears(handed.sessionId, news);
      if (turn) {
        this.#tellTask(turn, row, news, text === undefined);
        return;
      }
      mailbox.post(handed.sessionId, 'quiet', news);
    }
    if (text !== undefined) outbox.send(address, { text: NOT_RUN_AGAIN, tone: 'quiet', incidental: true });
  }

  /** Returns its id in the mailbox, which changes if its card has to be shown again. */
  #replaceQueued(queued: QueuedMessage, text: string | undefined, sentAt: number): number {
    const { mailbox, cards, agent } = this.deps;
    const { id, sessionId, state } = queued;
    const replacement = text && { summary: summaryOf(text), blocks: mailbox.blocksOf(id).with(-1, words(text)) };
    if (replacement && state !== 'held') {
      mailbox.replace(id, replacement);
      return id;
    }
    // The card of a held message shows the old words, so it must not approve the new ones.
    cards.voidAll(sessionId, ({ about }) => about.kind === 'message' && about.id === id);
    mailbox.take(id);
    return replacement ? agent.tellIfStillWanted(sessionId, { ...queued, ...replacement }, Date.now() - sentAt) : id;
  }

  /** A task that is under way hears it now. Otherwise it goes with the next request. */
  #taskThatHears(sessionId: number, message: IncomingMessage): Turn | undefined {
    const turn = this.deps.turns.current(sessionId);
    return turn && policyOf(turn).interactive && turn.state !== 'paused' && joinsTurn(message, turn) ? turn : undefined;
  }

  #tellTask(turn: Turn, row: InboxRow, news: IncomingMessage, isRecall: boolean): void {
    const { turns, engines, lifecycle, agent } = this.deps;
    const isOfThisTask = !turns.hasEndedSince(turn.sessionId, row.received_at);
    // After an edit a card stays, unless it would keep its engine from hearing the edit until the old call has run.
    const cancelsCards = isRecall || engines.named(turn.engine)?.worksWhileWaiting === false;
    if (isOfThisTask && cancelsCards) lifecycle.cancelWaitingCalls(turn);
    if (isOfThisTask) agent.correct(turn.sessionId, news);
    else agent.tell(turn.sessionId, news);
  }

  #isLatest({ id, address }: InboxRow, { mailboxId }: Handed): boolean {
    const sql = `SELECT 1 FROM inbox WHERE id > ? AND address = ? AND handed ->> 'mailboxId' != ?`;
    return !this.deps.db.get(sql, id, address, mailboxId);
  }
}

function newsOf(isLatest: boolean, text: string | undefined): string {
  const which = isLatest ? 'their latest message' : 'one of their earlier messages';
  return text === undefined
    ? `The person recalled ${which}. Do no more of what it asked. If it is unclear which one, ask.`
    : `The person edited ${which}. Its new text follows. Go by that from now on, and do not repeat what is done. \
The edit answers no card, so say if a waiting card is now wrong.`;
}

// The card queue. A queue shows one card at a time, and one conditional UPDATE closes a card, once.
import { EventEmitter } from 'node:events';
import type { Address, Moment } from '../channels/contract.ts';
import type { Config } from '../config/schema.ts';
import { type Text, t } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import type { Outbox } from '../outbox/outbox.ts';
import { codesIn, freshCode } from '../store/codes.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import { cameAfter } from './answers.ts';
import type { Card, CardContent, Decision } from './card.ts';
import { closedView, openView } from './card-view.ts';

const KEY_PREFIX = 'card:';
const SEARCHED = `concat_ws(char(10), code, content ->> 'subject', content ->> '$.block.text', content ->> '$.form.editable',
  content ->> '$.title.en', content ->> '$.title.zh', content ->> '$.reason.en', content ->> '$.reason.zh',
  content ->> 'guest', content ->> 'project',
  decision ->> '$.by.name', decision ->> '$.by.id', decision ->> 'text', decision ->> 'reason')`;
const ASKED_ELSEWHERE = t('Waiting for an owner to answer.', '正在等待所有者答复。');

interface CardRow {
  id: number;
  code: string;
  session_id: number;
  about: string;
  content: string;
  state: Card['state'];
  expires_at: number | null;
  editor: string | null;
  decision: string | null;
  closed_at: number | null;
}

interface Dependencies {
  db: Database;
  outbox: Outbox;
  alarms: Alarms;
  config(): Config;
  /** The chat itself if an owner is in it, else an owner's private chat. */
  chatWithOwner(near: Address): Address;
}

/** Emits `closed` in the transaction that closes a card, so a decision and its consequence commit together. */
export class Cards extends EventEmitter<{ closed: [Card, Decision] }> {
  constructor(private readonly deps: Dependencies) {
    super();
  }

  /** Adds a card that nobody sees until `show`. */
  add(queue: string, sessionId: number, about: Card['about'], content: CardContent): number {
    const { db } = this.deps;
    return db.run(
      `INSERT INTO cards (code, queue, session_id, about, content, state) VALUES (?, ?, ?, ?, ?, 'queued')`,
      freshCode((code) => !!db.get('SELECT 1 FROM cards WHERE code = ?', code)),
      queue,
      sessionId,
      JSON.stringify(about),
      JSON.stringify(content),
    ).id;
  }

  /** Opens a queued card with up-to-date content. No other card in its queue may be open. */
  show(id: number, content: CardContent, chat: Address): void {
    const { db, outbox, config, chatWithOwner } = this.deps;
    const expiresAt = Math.ceil(Date.now() + config().approval.expireMinutes * 60_000);
    const [card] = this.#query(
      `UPDATE cards SET state = 'open', content = ?, expires_at = ? WHERE id = ? AND state = 'queued' RETURNING *`,
      JSON.stringify(content),
      expiresAt,
      id,
    );
    if (!card) return;
    this.post(card, chatWithOwner(chat));
    if (!this.hasOwner(chat)) outbox.send(chat, { text: ASKED_ELSEWHERE, tone: 'quiet' });
    db.afterCommit(() => this.#scheduleExpiry(card));
  }

  /** Sends a copy of an open card. Every copy works, and every copy shows the outcome. */
  post(card: Card, chat: Address): void {
    this.deps.outbox.send(chat, openView(card), { key: keyOf(card), sessionId: card.sessionId });
  }

  /** Whether a card for this chat is shown in it. */
  hasOwner(chat: Address): boolean {
    return pack(this.deps.chatWithOwner(chat)) === pack(chat);
  }

  /** Deletes a card that was never shown. */
  withdraw(id: number): void {
    this.deps.db.run(`DELETE FROM cards WHERE id = ? AND state = 'queued'`, id);
  }

  /** Returns the updated card. `counted` is false if the card was already closed or had expired. */
  close(id: number, decision: Decision): { card: Card; counted: boolean } {
    const { db, outbox, alarms } = this.deps;
    return db.transaction(() => {
      const now = Date.now();
      const [card] = this.#query(
        `UPDATE cards SET state = 'closed', closed_at = ?, decision = iif(expires_at > ?, ?, '{"kind":"expired"}')
         WHERE id = ? AND state = 'open' RETURNING *`,
        now,
        now,
        JSON.stringify(decision),
        id,
      );
      if (!card?.decision) return { card: this.byId(id), counted: false };
      outbox.revise(keyOf(card), closedView(card));
      db.afterCommit(() => alarms.cancel(keyOf(card)));
      this.emit('closed', card, card.decision);
      return { card, counted: card.decision.kind === decision.kind };
    });
  }

  /** Voids those of a session's waiting cards that pass the test, and returns how many. */
  voidAll(sessionId: number, test: (card: Card) => boolean = () => true): number {
    const cards = this.waitingIn(sessionId).filter(test);
    for (const { id, state } of cards) {
      if (state === 'open') this.close(id, { kind: 'void' });
      else this.withdraw(id);
    }
    return cards.length;
  }

  /** Voids the card under an outbox key if no copy of it could be delivered. */
  undeliverable(key: string): Card | undefined {
    const card = this.waiting().find((each) => keyOf(each) === key);
    return card && this.deps.outbox.copies(key).length === 0 ? this.close(card.id, { kind: 'void' }).card : undefined;
  }

  /** Adds a note to a closed card, saying what went wrong after it was approved. */
  annotate(id: number, afterwards: Text): void {
    const card = this.byId(id);
    if (card.state === 'closed') this.deps.outbox.revise(keyOf(card), closedView(card, afterwards));
  }

  /** Records a message whose button was pressed as a copy of the card, in case a crash lost its receipt. */
  pressedOn(card: Card, chat: Address, messageId: string): void {
    const { outbox } = this.deps;
    const isNew = outbox.adopt(keyOf(card), chat, messageId);
    if (isNew && card.state === 'closed') outbox.revise(keyOf(card), closedView(card));
  }

  awaitCorrection(id: number, personId: string): void {
    this.deps.db.run(`UPDATE cards SET editor = ? WHERE id = ? AND state = 'open'`, personId, id);
  }

  /** True only the first time, so that a double tap on Ask again asks once. */
  claimRepeat(id: number): boolean {
    return this.deps.db.run('UPDATE cards SET repeated = 1 WHERE id = ? AND NOT repeated', id).changes > 0;
  }

  wasRepeated(id: number): boolean {
    return !!this.deps.db.get('SELECT 1 FROM cards WHERE id = ? AND repeated', id);
  }

  /** Sets the expiry alarms again after a start. */
  recover(): void {
    for (const card of this.waiting()) this.#scheduleExpiry(card);
  }

  find(id: number): Card | undefined {
    return this.#query('SELECT * FROM cards WHERE id = ?', id)[0];
  }

  byId(id: number): Card {
    const card = this.find(id);
    if (!card) throw new Error(`card ${id} does not exist`);
    return card;
  }

  byCode(code: string): Card | undefined {
    return this.#query(`SELECT * FROM cards WHERE code = ? AND state != 'queued'`, code.toLowerCase())[0];
  }

  /**
   * Finds the card of a quoted message by the code in its heading. A message that only mentions a code does not match.
   */
  quotedIn(text: string): Card | undefined {
    return (text.slice(0, 200).match(/·[\s`]{0,3}\w+/g) ?? [])
      .flatMap(codesIn)
      .map((code) => this.byCode(code))
      .find(Boolean);
  }

  /**
   * Whether an ordinary message was sent to the chat after the card first arrived there, and before the time `written`.
   */
  hasConversationMovedOn(card: Card, chat: Address, written: Moment): boolean {
    const shown = this.deps.outbox.around(keyOf(card), chat);
    const first = shown.findIndex(({ key }) => key === keyOf(card));
    const arrived = shown[first]?.moment;
    if (!arrived) return false;
    return shown.some(({ key, message: { text, tone, incidental }, moment }, at) => {
      // Progress in the model's own words is a reply that is still being written.
      const isOrdinary =
        !key?.startsWith(KEY_PREFIX) && !incidental && (tone !== 'progress' || typeof text === 'string');
      if (!isOrdinary || !moment) return isOrdinary;
      // Some apps give times in whole seconds. On a tie, the order in the outbox decides.
      const followed = at > first ? !cameAfter(arrived, moment) : cameAfter(moment, arrived);
      return followed && !cameAfter(moment, written);
    });
  }

  openIn(queue: string): Card | undefined {
    return this.#query(`SELECT * FROM cards WHERE queue = ? AND state = 'open'`, queue)[0];
  }

  /** Every open and queued card, by session and in order. */
  waiting(): Card[] {
    return this.#query(`SELECT * FROM cards WHERE state != 'closed' ORDER BY session_id, id`);
  }

  /** The open and queued cards of one session and its children. */
  waitingIn(sessionId: number): Card[] {
    return this.#query(`SELECT * FROM cards WHERE session_id = ? AND state != 'closed' ORDER BY id`, sessionId);
  }

  /** One page of closed cards with `words` in what they showed or in their decision, latest first, starting after the card `beforeId`. */
  closed(words: string, limit: number, beforeId?: number): Card[] {
    const before = beforeId === undefined ? undefined : this.find(beforeId);
    return this.#query(
      `SELECT * FROM cards WHERE closed_at IS NOT NULL AND (closed_at, id) < (?, ?)
         AND instr(lower(${SEARCHED}), lower(?)) ORDER BY closed_at DESC, id DESC LIMIT ?`,
      ...[before?.closedAt ?? Number.MAX_SAFE_INTEGER, beforeId ?? 0, words, limit],
    );
  }

  /** The cards that are open in a chat, and when each first arrived there, if it has. */
  openAt(chat: Address): { card: Card; arrived?: Moment; doubtful: boolean }[] {
    const keys = this.deps.db.all<{ id: number }>(`SELECT id FROM cards WHERE state = 'open'`);
    return keys.flatMap(({ id }) => {
      const here = this.deps.outbox.copies(keyOf({ id })).filter(({ address }) => pack(address) === pack(chat));
      const sure = here.find(({ doubtful }) => !doubtful);
      return here.length > 0 ? [{ card: this.byId(id), arrived: sure?.receipt?.moment, doubtful: !sure }] : [];
    });
  }

  #scheduleExpiry(card: Card): void {
    if (card.expiresAt === undefined) return;
    this.deps.alarms.set(keyOf(card), card.expiresAt, () => this.close(card.id, { kind: 'expired' }));
  }

  #query(sql: string, ...parameters: (string | number | null)[]): Card[] {
    return this.deps.db.all<CardRow>(sql, ...parameters).map((row) => ({
      id: row.id,
      code: row.code,
      sessionId: row.session_id,
      about: JSON.parse(row.about),
      content: JSON.parse(row.content),
      state: row.state,
      expiresAt: row.expires_at ?? undefined,
      editor: row.editor ?? undefined,
      decision: row.decision ? JSON.parse(row.decision) : undefined,
      closedAt: row.closed_at ?? undefined,
    }));
  }
}

function keyOf({ id }: { id: number }): string {
  return KEY_PREFIX + id;
}

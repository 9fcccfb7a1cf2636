import type { Address } from '../channels/contract.ts';
import { pack, unpack } from '../outbox/address.ts';
import type { Person } from '../outbox/chats.ts';
import type { Database } from '../store/database.ts';
import type { Errand } from './errands.ts';

/** `sleeping` on a card; `paused` by a limit or a model that failed, until a person acts. */
export type TurnState = 'running' | 'sleeping' | 'paused' | 'ended';
export type Outcome = 'done' | 'failed' | 'stopped';

export interface Turn {
  id: number;
  sessionId: number;
  address: Address;
  /** Who began it. Absent if the gateway did. */
  person?: Person;
  title: string;
  /** Fixed when it begins, whatever the session switches to meanwhile. */
  model: string;
  state: TurnState;
  /** As things stand after the latest reply. */
  outcome: Outcome;
  answer: string;
  /** How often the gateway has started since this turn last finished a step. */
  starts: number;
  /** Set if the gateway began it for its own ends. */
  errand: Errand | null;
  /** Since its last reply. */
  compactions: number;
  steps: number;
  usd: number;
  /** Where the current allowance began. */
  allowedFromSteps: number;
  allowedFromUsd: number;
  /** Time spent running, so without the waits. */
  workedMs: number;
  startedAt: number;
}

type Row = Omit<Turn, 'address' | 'person'> & { address: string; person: string | null };

const COLUMNS = `id, session_id AS sessionId, address, person, title, model, state, outcome, answer, starts, steps, usd,
  errand, compactions,
  allowed_from_steps AS allowedFromSteps, allowed_from_usd AS allowedFromUsd, worked_ms AS workedMs, started_at AS startedAt`;
/** Takes the time twice. */
const COUNT_WORK = `worked_ms = worked_ms + iif(state = 'running', max(0, ? - counted_at), 0), counted_at = ?`;

export class Turns {
  constructor(private readonly db: Database) {}

  begin(turn: Pick<Turn, 'sessionId' | 'address' | 'person' | 'title' | 'model'>, errand: Turn['errand'] = null): Turn {
    const now = Date.now();
    const { id } = this.db.run(
      `INSERT INTO turns (session_id, address, person, title, model, errand, state, counted_at, started_at)
       VALUES (?, ?, ?, ?, ?, ?, 'running', ?, ?)`,
      turn.sessionId,
      pack(turn.address),
      turn.person ? JSON.stringify(turn.person) : null,
      turn.title,
      turn.model,
      errand,
      now,
      now,
    );
    return this.byId(id);
  }

  byId(id: number): Turn {
    const [turn] = this.#turns('id = ?', id);
    if (!turn) throw new Error(`turn ${id} does not exist`);
    return turn;
  }

  current(sessionId: number): Turn | undefined {
    return this.#turns(`session_id = ? AND state != 'ended'`, sessionId)[0];
  }

  /** The turns that answer in a chat, whichever session is current there. */
  at(chat: Address): Turn[] {
    return this.#turns(`state != 'ended' AND address = ?`, pack(chat));
  }

  /** Notes a start of the gateway on every running turn, and returns all that have not ended. */
  countStart(): Turn[] {
    this.db.run(
      `UPDATE turns SET starts = starts + (state = 'running'), counted_at = ? WHERE state != 'ended'`,
      Date.now(),
    );
    return this.#turns(`state != 'ended'`);
  }

  /** A clean shutdown is nobody's fault. */
  forgiveStarts(): void {
    const now = Date.now();
    this.db.run(`UPDATE turns SET starts = 0, ${COUNT_WORK} WHERE state != 'ended'`, now, now);
  }

  /** An ended turn stays ended. */
  setState(id: number, state: TurnState): boolean {
    const now = Date.now();
    const sql = `UPDATE turns SET ${COUNT_WORK}, state = ? WHERE id = ? AND state != 'ended'`;
    return this.db.run(sql, now, now, state, id).changes > 0;
  }

  stepFinished(id: number): void {
    const now = Date.now();
    this.db.run(`UPDATE turns SET ${COUNT_WORK}, starts = 0 WHERE id = ?`, now, now, id);
  }

  replied(id: number, outcome: Outcome, answer: string): void {
    this.db.run(
      'UPDATE turns SET steps = steps + 1, compactions = 0, outcome = ?, answer = ? WHERE id = ?',
      outcome,
      answer,
      id,
    );
    this.stepFinished(id);
  }

  compacted(id: number): void {
    this.db.run('UPDATE turns SET compactions = compactions + 1 WHERE id = ?', id);
    this.stepFinished(id);
  }

  renewAllowance(id: number): void {
    this.db.run('UPDATE turns SET allowed_from_steps = steps, allowed_from_usd = usd WHERE id = ?', id);
  }

  setModel(id: number, model: string): void {
    this.db.run('UPDATE turns SET model = ?, compactions = 0 WHERE id = ?', model, id);
  }

  moveTo(id: number, address: Address): void {
    this.db.run('UPDATE turns SET address = ? WHERE id = ?', pack(address), id);
  }

  #turns(where: string, ...parameters: (string | number)[]): Turn[] {
    return this.db.all<Row>(`SELECT ${COLUMNS} FROM turns WHERE ${where}`, ...parameters).map((row) => ({
      ...row,
      address: unpack(row.address),
      person: row.person ? JSON.parse(row.person) : undefined,
    }));
  }
}

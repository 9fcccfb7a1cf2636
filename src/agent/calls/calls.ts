import { createHash } from 'node:crypto';
import type { Database } from '../../store/database.ts';
import type { Effect } from '../../tools/contract.ts';
import type { Call, CallResult, CallState, SettledState, ShownOnCard } from './call.ts';

interface CallRow {
  id: number;
  session_id: number;
  turn_id: number;
  entry_id: number;
  use_id: string;
  tool: string;
  input: string;
  replaces: number | null;
  state: CallState;
  origin: Call['origin'];
  told: Call['told'];
  subject: string;
  found: string | null;
  card_id: number | null;
  shown: string | null;
  answer: string | null;
  repeatable: number;
  since: number;
  took_ms: number | null;
  result_hash: string | null;
}

const COLUMNS = `id, session_id, turn_id, entry_id, use_id, tool, input, replaces, state, origin, told, subject, found, card_id, shown,
  answer, repeatable, since, took_ms, result_hash`;
const IN_ORDER = 'ORDER BY entry_id, position, id';

export class Calls {
  constructor(private readonly db: Database) {}

  plan(turn: { id: number; sessionId: number }, entryId: number, made: Pick<Call, 'useId' | 'tool' | 'input'>[]): void {
    for (const [position, { useId, tool, input }] of made.entries()) {
      this.db.run(
        `INSERT INTO calls (session_id, turn_id, entry_id, position, use_id, tool, input, state, since)
         VALUES (?, ?, ?, ?, ?, ?, ?, 'planned', ?)`,
        ...[turn.sessionId, turn.id, entryId, position, useId, tool, JSON.stringify(input ?? {}), Date.now()],
      );
    }
  }

  /** Stores a call that the model did not make. It passes the same gate. Whoever made it must take its result. */
  planFor(
    origin: Call['origin'],
    turn: { id: number; sessionId: number },
    entryId: number,
    made: Pick<Call, 'tool' | 'input'>,
  ): void {
    this.db.run(
      `INSERT INTO calls (session_id, turn_id, entry_id, position, use_id, tool, input, state, origin, told, since)
       VALUES (?, ?, ?, 0, '', ?, ?, 'planned', ?, 'never', ?)`,
      ...[turn.sessionId, turn.id, entryId, made.tool, JSON.stringify(made.input), origin, Date.now()],
    );
  }

  /** Voids a call and plans a linked one. The new call's result answers the original in the history. */
  replace(id: number, input: unknown): void {
    this.db.run(
      `INSERT INTO calls (session_id, turn_id, entry_id, position, use_id, tool, input, replaces, state, origin, told, since)
       SELECT session_id, turn_id, entry_id, position, use_id, tool, ?, id, 'planned', origin, told, ? FROM calls WHERE id = ?`,
      JSON.stringify(input),
      Date.now(),
      id,
    );
    this.db.run(`UPDATE calls SET state = 'void', told = 'result' WHERE id = ?`, id);
  }

  /** The card on which a person edited another call into this one. */
  editedCard(id: number): number | undefined {
    const sql = 'SELECT card_id AS card FROM calls WHERE id = (SELECT replaces FROM calls WHERE id = ?)';
    return this.db.get<{ card: number }>(sql, id)?.card;
  }

  /** The call that took this one's place after any number of edits, or else this one. */
  afterEdits(call: Call): Call {
    const [next] = this.#calls('turn_id = ? AND entry_id = ? AND replaces = ?', call.turnId, call.entryId, call.id);
    return next ? this.afterEdits(next) : call;
  }

  find(id: number): Call | undefined {
    return this.#calls('id = ?', id)[0];
  }

  byId(id: number): Call {
    const call = this.find(id);
    if (!call) throw new Error(`call ${id} does not exist`);
    return call;
  }

  /** The session's calls whose result the model has not been given. */
  unreported(sessionId: number): Call[] {
    return this.#calls(`session_id = ? AND told != 'result' ${IN_ORDER}`, sessionId);
  }

  running(): Call[] {
    return this.#calls(`told != 'result' AND state = 'running'`);
  }

  madeFor(origin: Call['origin'], turnId: number): Call[] {
    return this.#calls(`turn_id = ? AND origin = ? ${IN_ORDER}`, turnId, origin);
  }

  /** How many of a turn's calls from this origin failed, and have had their result taken. */
  failuresTaken(origin: Call['origin'], turnId: number): number {
    const where = `turn_id = ? AND origin = ? AND state IN ('failed', 'unknown') AND result IS NULL`;
    return this.#calls(where, turnId, origin).length;
  }

  batchOf({ turnId, entryId }: Call): Call[] {
    return this.#calls(`turn_id = ? AND entry_id = ? ${IN_ORDER}`, turnId, entryId);
  }

  /** A turn's calls that were made in this range of history entries. */
  between(turnId: number, firstEntry: number, lastEntry: number): Call[] {
    return this.#calls(`turn_id = ? AND entry_id BETWEEN ? AND ? ${IN_ORDER}`, turnId, firstEntry, lastEntry);
  }

  /** A call's output, until it has moved into the history. */
  heldOutput(id: number): string | undefined {
    const sql = `SELECT result ->> 'text' AS text FROM calls WHERE id = ? AND result IS NOT NULL`;
    return this.db.get<{ text: string }>(sql, id)?.text;
  }

  latest(turnId: number, limit: number): Call[] {
    return this.#calls('turn_id = ? ORDER BY entry_id DESC, position DESC, id DESC LIMIT ?', turnId, limit).reverse();
  }

  setCard(id: number, cardId: number | undefined): void {
    this.db.run('UPDATE calls SET card_id = ? WHERE id = ?', cardId ?? null, id);
  }

  wait(id: number, subject: string, shown: ShownOnCard | undefined): void {
    this.db.run(
      `UPDATE calls SET state = 'waiting', subject = ?, shown = ?, since = ? WHERE id = ?`,
      ...[subject, shown ? JSON.stringify(shown) : null, Date.now(), id],
    );
  }

  approve(id: number, answer: string | undefined): void {
    this.db.run(
      `UPDATE calls SET state = 'approved', answer = ? WHERE id = ? AND state = 'waiting'`,
      answer ?? null,
      id,
    );
  }

  /** The call must still be what its card showed, but runs only if it no longer needs one, as under new trust. */
  withdrawGrounds(id: number): void {
    this.db.run(`UPDATE calls SET shown = json_set(shown, '$.grounds', '') WHERE id = ?`, id);
  }

  start(id: number, subject: string, repeatable: boolean): void {
    this.db.run(
      `UPDATE calls SET state = 'running', subject = ?, repeatable = ?, since = ? WHERE id = ?`,
      ...[subject, Number(repeatable), Date.now(), id],
    );
  }

  /** Sends a call back to the gate. An earlier approval no longer counts. */
  replan(id: number, found: Effect[]): void {
    const sql = `UPDATE calls SET state = 'planned', found = ?, card_id = NULL, shown = NULL WHERE id = ?`;
    this.db.run(sql, JSON.stringify(found), id);
  }

  delegate(id: number): void {
    this.db.run(`UPDATE calls SET state = 'delegated' WHERE id = ?`, id);
  }

  /** Lets a call that was cut off run again. An earlier approval still counts. */
  rewind(id: number): void {
    this.db.run(`UPDATE calls SET state = iif(shown IS NULL, 'planned', 'approved') WHERE id = ?`, id);
  }

  settle(id: number, state: SettledState, result: CallResult, subject?: string): void {
    const stored = JSON.stringify(result);
    const hash = state === 'done' ? createHash('sha256').update(stored).digest('base64').slice(0, 16) : null;
    this.db.run(
      `UPDATE calls SET took_ms = iif(state IN ('running', 'delegated'), ? - since, NULL), state = ?, result = ?,
         result_hash = ?, told = iif(told = 'never', 'result', told), subject = coalesce(?, subject) WHERE id = ?`,
      ...[Date.now(), state, stored, hash, subject ?? null, id],
    );
  }

  /** The turn's calls so far no longer count as something to repeat. */
  forgetResults(turnId: number): void {
    this.db.run('UPDATE calls SET result_hash = NULL WHERE turn_id = ?', turnId);
  }

  markReportedPending(id: number): void {
    this.db.run(`UPDATE calls SET told = 'pending' WHERE id = ? AND told = 'nothing'`, id);
  }

  /** Hands the result over to the history, which keeps it from then on. */
  takeResult(id: number): CallResult {
    const row = this.db.get<{ result: string }>('SELECT result FROM calls WHERE id = ?', id);
    this.db.run(`UPDATE calls SET told = 'result', result = NULL WHERE id = ?`, id);
    return JSON.parse(row?.result ?? '{"text":""}');
  }

  #calls(where: string, ...parameters: (number | string)[]): Call[] {
    return this.db.all<CallRow>(`SELECT ${COLUMNS} FROM calls WHERE ${where}`, ...parameters).map((row) => ({
      id: row.id,
      sessionId: row.session_id,
      turnId: row.turn_id,
      entryId: row.entry_id,
      useId: row.use_id,
      tool: row.tool,
      input: JSON.parse(row.input),
      edited: row.replaces !== null,
      state: row.state,
      origin: row.origin,
      told: row.told,
      subject: row.subject,
      found: JSON.parse(row.found ?? '[]'),
      cardId: row.card_id ?? undefined,
      shown: row.shown ? JSON.parse(row.shown) : undefined,
      answer: row.answer ?? undefined,
      repeatable: row.repeatable === 1,
      since: row.since,
      tookMs: row.took_ms ?? undefined,
      resultHash: row.result_hash ?? undefined,
    }));
  }
}

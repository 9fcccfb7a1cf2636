import type { Address } from '../../channels/contract.ts';
import { pack, unpack } from '../../outbox/address.ts';
import type { Person } from '../../outbox/chats.ts';
import type { Database } from '../../store/database.ts';
import type { TurnKind } from './turn-policy.ts';

/** `sleeping` on a card, on subtasks or until a retry; `paused` by a limit or a model that failed, until a person acts. */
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
  /** Fixed in the same way. Null for the built-in one, which alone uses `model`. */
  engine: string | null;
  state: TurnState;
  /** As things stand after the latest reply. */
  outcome: Outcome;
  answer: string;
  /** How often the gateway has started since this turn last finished a step. */
  starts: number;
  kind: TurnKind;
  /** The session that the person knows, whose card queue it uses: its own, unless that is a child. */
  rootSessionId: number;
  /** The turn whose budget and stop it shares: itself, unless it is a subtask. */
  rootTurnId: number;
  /** The call that waits for it, if it is a subtask. */
  callId: number | null;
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
  /** Both are set while it waits for a model that cannot be reached, until its next reply. */
  waitingSince: number | null;
  retryAt: number | null;
}

type NewTurn = Pick<Turn, 'sessionId' | 'address' | 'person' | 'title' | 'model'> &
  Partial<Pick<Turn, 'rootSessionId' | 'rootTurnId' | 'callId' | 'engine'>>;

type TurnRow = Omit<Turn, 'address' | 'person'> & { address: string; person: string | null };

/** The `errand` column holds the kind. It is null for `chat`, and `visit` for `external`. */
const KIND = `iif(errand = 'visit', 'external', coalesce(errand, 'chat'))`;
const COLUMNS = `id, session_id AS sessionId, address, person, title, model, engine, state, outcome, answer, starts, steps, usd,
  ${KIND} AS kind, compactions, root_session_id AS rootSessionId, coalesce(root_turn_id, id) AS rootTurnId, call_id AS callId,
  allowed_from_steps AS allowedFromSteps, allowed_from_usd AS allowedFromUsd, worked_ms AS workedMs, started_at AS startedAt,
  waiting_since AS waitingSince, retry_at AS retryAt`;
const MODEL_ANSWERED = 'waiting_since = NULL, retry_at = NULL';
/** Takes the time twice. */
const COUNT_WORK = `worked_ms = worked_ms + iif(state = 'running', max(0, ? - counted_at), 0), counted_at = ?`;

export class Turns {
  constructor(private readonly db: Database) {}

  begin(turn: NewTurn, kind: TurnKind = 'chat'): Turn {
    const now = Date.now();
    const { id } = this.db.run(
      `INSERT INTO turns (session_id, address, person, title, model, engine, errand, root_session_id, root_turn_id, call_id,
         state, counted_at, started_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?, ?)`,
      turn.sessionId,
      pack(turn.address),
      turn.person ? JSON.stringify(turn.person) : null,
      turn.title,
      turn.model,
      turn.engine ?? null,
      kind === 'chat' ? null : kind === 'external' ? 'visit' : kind,
      turn.rootSessionId ?? turn.sessionId,
      turn.rootTurnId ?? null,
      turn.callId ?? null,
      now,
      now,
    );
    return this.byId(id);
  }

  find(id: number): Turn | undefined {
    return this.#turns('id = ?', id)[0];
  }

  byId(id: number): Turn {
    const turn = this.find(id);
    if (!turn) throw new Error(`turn ${id} does not exist`);
    return turn;
  }

  current(sessionId: number): Turn | undefined {
    return this.#turns(`session_id = ? AND state != 'ended'`, sessionId)[0];
  }

  latest(sessionId: number): Turn | undefined {
    return this.#turns('session_id = ? ORDER BY id DESC LIMIT 1', sessionId)[0];
  }

  /** The id of the latest task that a person asked of the session. */
  lastRequested(sessionId: number): number | undefined {
    const sql = `SELECT id FROM turns WHERE session_id = ? AND state = 'ended' AND errand IS NULL AND person IS NOT NULL
      ORDER BY id DESC LIMIT 1`;
    const current = this.current(sessionId);
    return current?.kind === 'chat' && current.person ? current.id : this.db.get<{ id: number }>(sql, sessionId)?.id;
  }

  /** The session's latest request or automation's task, finished or not. */
  lastTask(sessionId: number): Turn | undefined {
    const isTask = `session_id = ? AND coalesce(errand, '') != 'compact'`;
    return (
      this.#turns(`${isTask} AND state != 'ended'`, sessionId)[0] ??
      this.#turns(`${isTask} AND state = 'ended' ORDER BY id DESC LIMIT 1`, sessionId)[0]
    );
  }

  hasEndedSince(sessionId: number, time: number): boolean {
    const sql = `SELECT 1 FROM turns WHERE session_id = ? AND state = 'ended' AND counted_at > ?`;
    return !!this.db.get(sql, sessionId, time);
  }

  /** When the session's first finished turn began. */
  firstStartedAt(sessionId: number): number | undefined {
    const sql = `SELECT min(started_at) AS at FROM turns WHERE session_id = ? AND state = 'ended'`;
    return this.db.get<{ at: number | null }>(sql, sessionId)?.at ?? undefined;
  }

  /** The unfinished turns of a session and of all its children. */
  family(rootSessionId: number): Turn[] {
    return this.#turns(`root_session_id = ? AND state != 'ended' ORDER BY id`, rootSessionId);
  }

  /** At any depth, finished or not. */
  subtasksOf(rootTurnId: number): Turn[] {
    return this.#turns('root_turn_id = ? ORDER BY id', rootTurnId);
  }

  rootOf(turn: Turn): Turn {
    return turn.rootTurnId === turn.id ? turn : this.byId(turn.rootTurnId);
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
    return this.unended();
  }

  unended(): Turn[] {
    return this.#turns(`state != 'ended'`);
  }

  /** Call on a clean shutdown, which must not count as a crash of these turns. */
  resetStarts(): void {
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

  /** A subtask's step counts against its root's allowance too. */
  replied({ id, rootTurnId }: Turn, outcome: Outcome, answer: string): void {
    if (rootTurnId !== id) this.db.run('UPDATE turns SET steps = steps + 1 WHERE id = ?', rootTurnId);
    this.db.run(
      `UPDATE turns SET steps = steps + 1, compactions = 0, ${MODEL_ANSWERED}, outcome = ?, answer = ? WHERE id = ?`,
      outcome,
      answer,
      id,
    );
    this.stepFinished(id);
  }

  waitForModel(id: number, since: number, retryAt: number): void {
    this.db.run('UPDATE turns SET waiting_since = ?, retry_at = ? WHERE id = ?', since, retryAt, id);
    this.stepFinished(id);
  }

  /** Returns whether it had not ended yet. */
  end(id: number, outcome: Outcome, answer: string | undefined): boolean {
    if (!this.setState(id, 'ended')) return false;
    this.db.run('UPDATE turns SET outcome = ?, answer = coalesce(?, answer) WHERE id = ?', outcome, answer ?? null, id);
    return true;
  }

  /** For the time that its subtasks worked while it slept. */
  addWork(id: number, ms: number): void {
    this.db.run('UPDATE turns SET worked_ms = worked_ms + ? WHERE id = ?', ms, id);
  }

  compacted(id: number): void {
    this.db.run(`UPDATE turns SET compactions = compactions + 1, ${MODEL_ANSWERED} WHERE id = ?`, id);
    this.stepFinished(id);
  }

  renewAllowance(id: number): void {
    this.db.run('UPDATE turns SET allowed_from_steps = steps, allowed_from_usd = usd WHERE id = ?', id);
  }

  setModel(id: number, model: string): void {
    this.db.run('UPDATE turns SET model = ?, compactions = 0 WHERE id = ?', model, id);
  }

  setEngine(id: number, engine: string | null): void {
    this.db.run('UPDATE turns SET engine = ? WHERE id = ?', engine, id);
  }

  /** With its subtasks, whose cards must come to where the person now is. */
  moveTo(id: number, address: Address): void {
    this.db.run('UPDATE turns SET address = ? WHERE id = ? OR root_turn_id = ?', pack(address), id, id);
  }

  #turns(where: string, ...parameters: (string | number)[]): Turn[] {
    return this.db.all<TurnRow>(`SELECT ${COLUMNS} FROM turns WHERE ${where}`, ...parameters).map((row) => ({
      ...row,
      address: unpack(row.address),
      person: row.person ? JSON.parse(row.person) : undefined,
    }));
  }
}

// The table `jobs`.
import { pack, unpack } from '../../outbox/address.ts';
import type { Database } from '../../store/database.ts';
import type { JobRecord, StopReason } from './job.ts';

interface Row {
  id: number;
  session_id: number;
  turn_id: number;
  call_id: number;
  address: string;
  command: string;
  cwd: string;
  started_at: number;
  awaited: number;
  deadline: number | null;
  sandbox: string | null;
  stopping: string | null;
  outcome: string | null;
}

const COLUMNS = `id, session_id, turn_id, call_id, address, command, cwd, started_at, awaited, deadline, sandbox, stopping,
  outcome`;

function recordOf(row: Row): JobRecord {
  return {
    id: row.id,
    sessionId: row.session_id,
    turnId: row.turn_id,
    callId: row.call_id,
    address: unpack(row.address),
    command: row.command,
    cwd: row.cwd,
    startedAt: row.started_at,
    isAwaited: row.awaited === 1,
    deadline: row.deadline ?? undefined,
    sandbox: row.sandbox === null ? undefined : JSON.parse(row.sandbox),
    stopping: row.stopping === null ? undefined : JSON.parse(row.stopping),
    outcome: row.outcome ?? undefined,
  };
}

export class JobRows {
  constructor(private readonly db: Database) {}

  /** `output` is what it printed before it became a job, masked and cut. */
  add(job: Omit<JobRecord, 'id' | 'stopping' | 'outcome'>, output: string): number {
    return this.db.run(
      `INSERT INTO jobs (session_id, turn_id, call_id, address, command, cwd, started_at, awaited, deadline, sandbox, output)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[job.sessionId, job.turnId, job.callId, pack(job.address), job.command, job.cwd, job.startedAt],
      ...[Number(job.isAwaited), job.deadline ?? null, job.sandbox ? JSON.stringify(job.sandbox) : null, output],
    ).id;
  }

  byId(id: number): JobRecord | undefined {
    return this.#where('id = ?', id)[0];
  }

  /** Also those that are being stopped. */
  unended(): JobRecord[] {
    return this.#where('outcome IS NULL');
  }

  all(): JobRecord[] {
    return this.#where('TRUE');
  }

  ofSession(sessionId: number): JobRecord[] {
    return this.#where('session_id = ?', sessionId);
  }

  ids(): number[] {
    return this.db.all<{ id: number }>('SELECT id FROM jobs').map(({ id }) => id);
  }

  earlyOutput(id: number): string {
    return this.db.get<{ output: string }>('SELECT output FROM jobs WHERE id = ?', id)?.output ?? '';
  }

  /** The first reason stands. */
  setStopping(id: number, reason: StopReason): void {
    const sql = 'UPDATE jobs SET stopping = ? WHERE id = ? AND stopping IS NULL AND outcome IS NULL';
    this.db.run(sql, JSON.stringify(reason), id);
  }

  /** Returns false if it had ended already, or is gone. */
  end(id: number, outcome: string): boolean {
    const sql = 'UPDATE jobs SET outcome = ?, ended_at = ?, sandbox = NULL WHERE id = ? AND outcome IS NULL';
    return this.db.run(sql, outcome, Date.now(), id).changes > 0;
  }

  remove(id: number): void {
    this.db.run('DELETE FROM jobs WHERE id = ?', id);
  }

  keepLatestEnded(count: number): void {
    this.db.run(
      'DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE outcome IS NOT NULL ORDER BY ended_at DESC, id DESC LIMIT -1 OFFSET ?)',
      count,
    );
  }

  #where(condition: string, ...values: number[]): JobRecord[] {
    return this.db.all<Row>(`SELECT ${COLUMNS} FROM jobs WHERE ${condition} ORDER BY id`, ...values).map(recordOf);
  }
}

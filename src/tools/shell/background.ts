// A background command is stored before it starts, so its end is reported once, even if the gateway dies first.
import { messageOf, Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import type { CallContext } from '../contract.ts';
import { tailOf } from '../spill.ts';
import { type Command, type RunCommand, runCommand } from './command.ts';
import type { CommandOutput } from './output.ts';

const MAX_PER_SESSION = 8;
const MAX_TOTAL = 32;
/** How many of a session's ended processes can still be listed and read. */
const MAX_ENDED_KEPT = 20;
const TAIL_LENGTH = 2000;

const STOPPED = 'Stopped on request, with its children.';
const LOST = 'Lost in a restart: it was ended with the gateway, and was not started again. How far it got is unknown.';

export interface EndedProcess {
  sessionId: number;
  id: number;
  command: string;
  /** For the model. */
  outcome: string;
  /** The end of its output, masked. */
  tail: string;
  /** It died with the gateway. */
  lost: boolean;
}

export interface ProcessSummary {
  id: number;
  command: string;
  startedAt: number;
  /** Null while it runs. */
  outcome: string | null;
}

interface LiveProcess {
  stop: AbortController;
  output: CommandOutput;
  recorded: Promise<void>;
  trustedIn: string | undefined;
}

const SUMMARY = 'id, command, started_at AS startedAt, outcome';

export class BackgroundProcesses {
  readonly #live = new Map<number, LiveProcess>();

  /** `onEnd` is called inside the transaction that records an end, and not for a process stopped on purpose. */
  constructor(
    private readonly db: Database,
    private readonly onEnd: (ended: EndedProcess) => void,
  ) {}

  /** Call at start: reports the processes that died with the gateway. */
  recover(): void {
    for (const { id } of this.db.all<{ id: number }>('SELECT id FROM processes WHERE outcome IS NULL')) {
      if (!this.#live.has(id)) this.db.transaction(() => this.#report(id, LOST));
    }
  }

  /** Throws if the session may not start another. */
  checkLimits(sessionId: number): void {
    if (this.running(sessionId).length >= MAX_PER_SESSION) {
      throw new Problem(
        t(
          `This session already has ${MAX_PER_SESSION} background processes. Stop one first.`,
          `本会话已有 ${MAX_PER_SESSION} 个后台进程，请先停止一个。`,
        ),
      );
    }
    if (this.#live.size >= MAX_TOTAL) {
      throw new Problem(
        t(
          `${MAX_TOTAL} background processes are running already, across all sessions. Stop one first.`,
          `所有会话合计已有 ${MAX_TOTAL} 个后台进程，请先停止一个。`,
        ),
      );
    }
  }

  /** `ended` resolves when the process has ended. `trustedIn` is the project by whose trust it runs. */
  start(
    command: Command,
    { sessionId, turnId }: Pick<CallContext, 'sessionId' | 'turnId'>,
    { run = runCommand, trustedIn }: { run?: RunCommand; trustedIn?: string } = {},
  ): { id: number; ended: Promise<void> } {
    this.checkLimits(sessionId);
    this.#pruneEnded(sessionId);
    const { id } = this.db.run(
      'INSERT INTO processes (session_id, turn_id, command, started_at) VALUES (?, ?, ?, ?)',
      sessionId,
      turnId,
      command.line,
      Date.now(),
    );
    const stop = new AbortController();
    const recorded = run(command, stop.signal)
      .then(({ output, outcome }) => this.#record(id, output, outcome))
      // The row stays open, so the next start reports it.
      .catch((error) => process.emitWarning(`The end of process ${id} was not recorded: ${messageOf(error)}`));
    this.#live.set(id, { stop, output: command.output, recorded, trustedIn });
    return { id, ended: recorded };
  }

  running(sessionId: number): { id: number; turnId: number }[] {
    return this.db.all(
      'SELECT id, turn_id AS turnId FROM processes WHERE session_id = ? AND outcome IS NULL',
      sessionId,
    );
  }

  sessionsWithAny(): number[] {
    const sql = 'SELECT DISTINCT session_id AS id FROM processes WHERE outcome IS NULL';
    return this.db.all<{ id: number }>(sql).map(({ id }) => id);
  }

  list(sessionId: number): ProcessSummary[] {
    return this.db.all(`SELECT ${SUMMARY} FROM processes WHERE session_id = ? ORDER BY id`, sessionId);
  }

  read(sessionId: number, id: number): (ProcessSummary & { output: string }) | undefined {
    const row = this.db.get<ProcessSummary & { output: string }>(
      `SELECT ${SUMMARY}, output FROM processes WHERE session_id = ? AND id = ?`,
      sessionId,
      id,
    );
    return row && { ...row, output: this.#live.get(id)?.output.soFar() ?? row.output };
  }

  /** Resolves when the process and its children are gone. */
  async stop(sessionId: number, id: number): Promise<void> {
    if (!this.running(sessionId).some((running) => running.id === id)) return;
    this.#stop(id);
    await this.#live.get(id)?.recorded;
  }

  /** Returns how many were running. */
  stopSession(sessionId: number, startedIn = (_turnId: number): boolean => true): number {
    const running = this.running(sessionId).filter(({ turnId }) => startedIn(turnId));
    for (const { id } of running) this.#stop(id);
    return running.length;
  }

  /** Stops those that run by a project's trust, and returns them. */
  stopTrustedIn(project: string): { id: number; sessionId: number }[] {
    const sql = 'SELECT id, session_id AS sessionId FROM processes WHERE outcome IS NULL';
    const found = this.db
      .all<{ id: number; sessionId: number }>(sql)
      .filter(({ id }) => this.#live.get(id)?.trustedIn === project);
    for (const { id } of found) this.#stop(id);
    return found;
  }

  /** Call before the database closes. Ends every process; `recover` reports them at the next start. */
  close(): void {
    const live = [...this.#live];
    this.#live.clear();
    for (const [, { stop }] of live) stop.abort();
    for (const [id, { output }] of live) this.#saveOutput(id, output.soFar());
  }

  #stop(id: number): void {
    this.db.run('UPDATE processes SET outcome = ? WHERE id = ?', STOPPED, id);
    this.db.afterCommit(() => this.#live.get(id)?.stop.abort());
  }

  #record(id: number, output: string, outcome: string): void {
    if (!this.#live.delete(id)) return;
    this.db.transaction(() => {
      this.#saveOutput(id, output);
      this.#report(id, outcome);
    });
  }

  #saveOutput(id: number, output: string): void {
    this.db.run('UPDATE processes SET output = ? WHERE id = ?', output, id);
  }

  #report(id: number, outcome: string): void {
    const row = this.db.get<{ sessionId: number; command: string; output: string }>(
      `UPDATE processes SET outcome = ? WHERE id = ? AND outcome IS NULL
       RETURNING session_id AS sessionId, command, output`,
      outcome,
      id,
    );
    if (!row) return;
    const { sessionId, command } = row;
    const tail = tailOf(row.output.trimEnd(), TAIL_LENGTH);
    this.onEnd({ sessionId, id, command, outcome, tail, lost: outcome === LOST });
  }

  #pruneEnded(sessionId: number): void {
    this.db.run(
      `DELETE FROM processes WHERE id IN
         (SELECT id FROM processes WHERE session_id = ? AND outcome IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      sessionId,
      MAX_ENDED_KEPT,
    );
  }
}

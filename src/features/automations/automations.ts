// The stored automations.
import { isDeepStrictEqual } from 'node:util';
import type { AutomationPermissions } from '../../agent/sessions/session.ts';
import type { Address } from '../../channels/contract.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { pack, unpack } from '../../outbox/address.ts';
import { freshCode } from '../../store/codes.ts';
import type { Database } from '../../store/database.ts';
import type { Trigger } from './trigger.ts';
import type { Watch } from './watches/watch.ts';

/** Stored as JSON, where a task's permissions have the key `charter`. An `alert` is a watch's without a task. */
export type Job =
  { kind: 'reminder' | 'alert'; text: string } | { kind: 'task'; text: string; charter: AutomationPermissions };

export interface AutomationSpec {
  name: string;
  address: Address;
  trigger: Trigger;
  zone: string;
  job: Job;
  /** With this, the trigger says when to look, and the job follows only a change. */
  watch?: Watch;
}

export interface Automation extends AutomationSpec {
  id: number;
  code: string;
  state: 'active' | 'paused' | 'finished';
  dueAt: number | null;
  tokenHash: string | null;
  failures: number;
  /** Since when its runs have not reached their model, and whether its chat has been told. */
  waitingSince: number | null;
  isWaitingTold: 0 | 1;
}

/** The chat that asks. A private chat sees every automation, and a group sees only those that were set up in it. */
export interface ChatScope {
  chat: Address;
  direct: boolean;
}

type AutomationRow = Omit<Automation, 'address' | 'trigger' | 'job' | 'watch'> & {
  watch: string | null;
  address: string;
  trigger: string;
  job: string;
};

const MAX_FINISHED = 10;
const IN_SCOPE = '(? OR address = ?)';

function scopeParameters({ chat, direct }: ChatScope): [number, string] {
  return [Number(direct), pack(chat)];
}

/** Whether a new value is what is stored as JSON, which has no `undefined`. */
export function isStoredAs(value: object | undefined, stored: unknown): boolean {
  return isDeepStrictEqual(value && JSON.parse(JSON.stringify(value)), stored);
}

function columnsOf({ name, trigger, zone, job, watch }: AutomationSpec): (string | null)[] {
  return [name, JSON.stringify(trigger), zone, JSON.stringify(job), watch ? JSON.stringify(watch) : null];
}

export class Automations {
  constructor(private readonly db: Database) {}

  freshCode(): string {
    return freshCode((code) => this.byCode(code) !== undefined);
  }

  /** Returns its id. */
  add(code: string, spec: AutomationSpec, dueAt?: number, tokenHash?: string): number {
    return this.db.run(
      `INSERT INTO automations (name, trigger, zone, job, watch, code, address, state, due_at, token_hash)
       VALUES (?, ?, ?, ?, ?, ?, ?, 'active', ?, ?)`,
      ...[...columnsOf(spec), code, pack(spec.address), dueAt ?? null, tokenHash ?? null],
    ).id;
  }

  update(id: number, spec: AutomationSpec, tokenHash: string | null): void {
    this.db.run(
      'UPDATE automations SET name = ?, trigger = ?, zone = ?, job = ?, watch = ?, token_hash = ?, failures = 0 WHERE id = ?',
      ...[...columnsOf(spec), tokenHash, id],
    );
  }

  byId(id: number): Automation | undefined {
    return this.#where('id = ?', id)[0];
  }

  byCode(code: string): Automation | undefined {
    return this.#where('code = ?', code)[0];
  }

  countUsing(agent: string): number {
    const sql = `SELECT count(*) AS count FROM automations WHERE ? IN (job ->> '$.charter.agent', watch ->> 'agent')`;
    return this.db.get<{ count: number }>(sql, agent)?.count ?? 0;
  }

  byRunningSession(sessionId: number): Automation | undefined {
    const running = `SELECT automation_id FROM automation_runs WHERE state = 'running' AND session_id = ?`;
    return this.#where(`id = (${running})`, sessionId)[0];
  }

  /** Finds one by its code or its name. Throws a `Problem` unless exactly one matches. */
  find(typed: string, scope: ChatScope): Automation {
    const [found, another] = this.#where(
      `${IN_SCOPE} AND lower(?) IN (code, lower(name)) ORDER BY state = 'finished' LIMIT 2`,
      ...scopeParameters(scope),
      typed,
    );
    if (found && (!another || (another.state === 'finished' && found.state !== 'finished'))) return found;
    throw new Problem(
      found
        ? t(
            `Several are called "${typed}". Use a code from /schedules.`,
            `有多个名为“${typed}”，请改用 /schedules 里的编号。`,
          )
        : t(
            `There is no schedule "${typed}". /schedules lists them.`,
            `没有“${typed}”这个定时任务，可用 /schedules 查看。`,
          ),
    );
  }

  /** The soonest first, and finished ones last. */
  list(scope: ChatScope, limit: number, offset: number): Automation[] {
    const order = `state = 'finished', due_at IS NULL, due_at, id`;
    return this.#where(`${IN_SCOPE} ORDER BY ${order} LIMIT ? OFFSET ?`, ...scopeParameters(scope), limit, offset);
  }

  due(now: number): Automation[] {
    return this.#where('due_at <= ? ORDER BY due_at', now);
  }

  dueAfter(now: number): Automation[] {
    return this.#where('due_at > ?', now);
  }

  nextDueAt(): number | undefined {
    const sql = 'SELECT due_at AS at FROM automations WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1';
    return this.db.get<{ at: number }>(sql)?.at;
  }

  activeWatches(): Automation[] {
    return this.#where(`watch IS NOT NULL AND state = 'active'`);
  }

  hasWebhook(): boolean {
    return this.db.get('SELECT 1 FROM automations WHERE token_hash IS NOT NULL LIMIT 1') !== undefined;
  }

  setState(id: number, state: Automation['state'], dueAt?: number): void {
    this.db.run('UPDATE automations SET state = ?, due_at = ? WHERE id = ?', state, dueAt ?? null, id);
  }

  setFailures(id: number, failures: number): void {
    this.db.run('UPDATE automations SET failures = ? WHERE id = ?', failures, id);
  }

  setWaiting(id: number, since: number | null, isTold = false): void {
    this.db.run('UPDATE automations SET waiting_since = ?, waiting_told = ? WHERE id = ?', since, Number(isTold), id);
  }

  remove(id: number): void {
    this.db.run('DELETE FROM automation_runs WHERE automation_id = ?', id);
    this.db.run('DELETE FROM automations WHERE id = ?', id);
  }

  pruneFinished(): void {
    const old = this.#where(
      `state = 'finished' AND id NOT IN (SELECT automation_id FROM automation_runs WHERE state = 'running')
       ORDER BY trigger ->> 'at' DESC LIMIT -1 OFFSET ?`,
      MAX_FINISHED,
    );
    for (const { id } of old) this.remove(id);
  }

  #where(condition: string, ...parameters: (string | number)[]): Automation[] {
    return this.db
      .all<AutomationRow>(
        `SELECT id, code, name, address, trigger, zone, job, state, due_at AS dueAt, token_hash AS tokenHash, failures,
           watch, waiting_since AS waitingSince, waiting_told AS isWaitingTold
         FROM automations WHERE ${condition}`,
        ...parameters,
      )
      .map((row) => ({
        ...row,
        address: unpack(row.address),
        trigger: JSON.parse(row.trigger),
        job: JSON.parse(row.job),
        watch: row.watch ? JSON.parse(row.watch) : undefined,
      }));
  }
}

import { join } from 'node:path';
import type { ScopeFolder } from '../../approval/risks.ts';
import type { Address } from '../../channels/contract.ts';
import type { Config, Defaults } from '../../config/schema.ts';
import { pack, unpack } from '../../outbox/address.ts';
import { freshCode } from '../../store/codes.ts';
import type { Database } from '../../store/database.ts';
import { wallClock } from '../../system/calendar.ts';
import { sessionsFolder } from '../../system/project.ts';
import type { Session, Ways } from './session.ts';

interface SessionRow {
  id: number;
  code: string;
  address: string;
  title: string | null;
  folder: string;
  chosen: string;
  guest: string | null;
  charter: string | null;
  agent: string | null;
  ways: string;
  parent_id: number | null;
  usd: number;
  active_at: number;
}

export class Sessions {
  constructor(
    private readonly db: Database,
    private readonly config: () => Config,
  ) {}

  /** A session that is not yet current anywhere. An automation's `permissions` replace `chosen`. */
  create(chat: Address, { permissions, chosen = {} }: Partial<Pick<Session, 'permissions' | 'chosen'>> = {}): Session {
    const now = Date.now();
    const code = freshCode((each) => !!this.db.get('SELECT 1 FROM sessions WHERE code = ?', each));
    const { id } = this.db.run(
      'INSERT INTO sessions (code, address, folder, chosen, charter, active_at) VALUES (?, ?, ?, ?, ?, ?)',
      code,
      pack(chat),
      join(sessionsFolder(this.config()), `${wallClock(now, this.config().timezone).date}-${code}`),
      JSON.stringify(permissions ? { mode: permissions.mode, workspace: permissions.workspace } : chosen),
      permissions ? JSON.stringify(permissions) : null,
      now,
    );
    for (const folder of permissions?.folders ?? []) this.addFolder(id, folder);
    return this.byId(id);
  }

  /** A session that works for `parent`, in its folder. */
  createChild(parent: Session, { chosen, agent, ways }: Pick<Session, 'chosen' | 'agent' | 'ways'>): Session {
    const { id } = this.db.run(
      `INSERT INTO sessions (code, address, folder, chosen, agent, ways, parent_id, active_at)
       VALUES (lower(hex(randomblob(12))), ?, ?, ?, ?, ?, ?, ?)`,
      ...[pack(parent.address), parent.folder, JSON.stringify(chosen), agent ?? null, JSON.stringify(ways)],
      ...[parent.id, Date.now()],
    );
    return this.byId(id);
  }

  /** The child sessions in which an agent has worked for `parentId`, oldest first. */
  childrenAs(parentId: number, agent: string | undefined): Session[] {
    return this.#sessions(
      'SELECT * FROM sessions WHERE parent_id = ? AND agent IS ? ORDER BY id',
      parentId,
      agent ?? null,
    );
  }

  /** A session gets one offer at most, so this is true only the first time. */
  claimOffer(id: number): boolean {
    return this.db.run('UPDATE sessions SET offered = 1 WHERE id = ? AND NOT offered', id).changes > 0;
  }

  byId(id: number): Session {
    const [session] = this.#sessions('SELECT * FROM sessions WHERE id = ?', id);
    if (!session) throw new Error(`session ${id} does not exist`);
    return session;
  }

  byCode(code: string): Session | undefined {
    return this.#sessions(
      'SELECT * FROM sessions WHERE code = ? AND parent_id IS NULL AND NOT forgotten',
      code.toLowerCase(),
    )[0];
  }

  /** The ids of a session and of its children at any depth. */
  withDescendants(id: number): number[] {
    const sql = `WITH RECURSIVE family (id) AS (SELECT id FROM sessions WHERE id = ?
      UNION ALL SELECT sessions.id FROM family JOIN sessions ON parent_id = family.id) SELECT id FROM family`;
    return this.db.all<{ id: number }>(sql, id).map((row) => row.id);
  }

  /** From now on it is in no list, and its code finds nothing. */
  markForgotten(id: number): void {
    this.db.run('UPDATE sessions SET forgotten = 1, title = NULL WHERE id = ?', id);
  }

  /** The latest sessions that were spoken in and have `words` in their title. */
  recent(words: string, limit: number): Session[] {
    return this.#sessions(
      'SELECT * FROM sessions WHERE title IS NOT NULL AND charter IS NULL AND instr(lower(title), lower(?)) ORDER BY active_at DESC LIMIT ?',
      words,
      limit,
    );
  }

  /** The same for automations' runs. */
  recentRuns(words: string, limit: number): Session[] {
    return this.#sessions(
      'SELECT * FROM sessions WHERE charter IS NOT NULL AND instr(lower(title), lower(?)) ORDER BY active_at DESC LIMIT ?',
      words,
      limit,
    );
  }

  /** Records the latest chat and time. The first message becomes the title. */
  recordMessage(id: number, chat: Address, words: string, guest: string | undefined): void {
    this.db.run(
      'UPDATE sessions SET address = ?, title = coalesce(title, ?), guest = coalesce(?, guest), active_at = ? WHERE id = ?',
      pack(chat),
      words,
      guest ?? null,
      Date.now(),
      id,
    );
  }

  /** `null` forgets a choice. */
  choose(id: number, choice: { [Key in keyof Defaults]?: Defaults[Key] | null }): void {
    this.db.run('UPDATE sessions SET chosen = json_patch(chosen, ?) WHERE id = ?', JSON.stringify(choice), id);
  }

  /** Forgets every other choice. */
  chooseOnly(id: number, choice: Defaults): void {
    this.db.run('UPDATE sessions SET chosen = ? WHERE id = ?', JSON.stringify(choice), id);
  }

  /** Without a name, its channel's agent answers again. */
  chooseAgent(id: number, name: string | undefined): void {
    this.db.run('UPDATE sessions SET agent = ? WHERE id = ?', name ?? null, id);
  }

  /** `undefined` turns a way off. */
  setWays(id: number, changes: Ways): void {
    this.db.run('UPDATE sessions SET ways = ? WHERE id = ?', JSON.stringify({ ...this.byId(id).ways, ...changes }), id);
  }

  /** The folders added to a session's scope. */
  folders(id: number): ScopeFolder[] {
    return this.db
      .all<{ path: string; read_only: number }>('SELECT path, read_only FROM folders WHERE session_id = ?', id)
      .map(({ path, read_only }) => ({ path, readOnly: read_only === 1 }));
  }

  addFolder(id: number, { path, readOnly }: ScopeFolder): void {
    this.db.run(
      'INSERT OR REPLACE INTO folders (session_id, path, read_only) VALUES (?, ?, ?)',
      id,
      path,
      Number(readOnly),
    );
  }

  removeFolder(id: number, path: string): boolean {
    return this.db.run('DELETE FROM folders WHERE session_id = ? AND path = ?', id, path).changes > 0;
  }

  #sessions(sql: string, ...parameters: (string | number | null)[]): Session[] {
    return this.db.all<SessionRow>(sql, ...parameters).map((row) => ({
      id: row.id,
      code: row.code,
      address: unpack(row.address),
      title: row.title ?? undefined,
      folder: row.folder,
      chosen: JSON.parse(row.chosen),
      guest: row.guest ?? undefined,
      permissions: row.charter ? JSON.parse(row.charter) : undefined,
      agent: row.agent ?? undefined,
      ways: JSON.parse(row.ways),
      parentId: row.parent_id ?? undefined,
      usd: row.usd,
      activeAt: row.active_at,
    }));
  }
}

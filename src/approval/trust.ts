// The projects that an owner trusts, by real path, and the hosts and secret files that each one's commands may reach.
import type { Database } from '../store/database.ts';

export type ProjectGrantKind = 'site' | 'secret';

export class TrustedProjects {
  constructor(private readonly db: Database) {}

  list(): string[] {
    return this.db.all<{ path: string }>('SELECT path FROM trusted_projects ORDER BY path').map(({ path }) => path);
  }

  has(project: string): boolean {
    return !!this.db.get('SELECT 1 FROM trusted_projects WHERE path = ?', project);
  }

  add(project: string): void {
    this.db.run('INSERT OR IGNORE INTO trusted_projects VALUES (?)', project);
  }

  /** Its grants go with it. Returns whether it was trusted. */
  remove(project: string): boolean {
    this.db.run('DELETE FROM project_grants WHERE project = ?', project);
    return this.db.run('DELETE FROM trusted_projects WHERE path = ?', project).changes > 0;
  }

  grants(project: string, kind: ProjectGrantKind): string[] {
    const sql = 'SELECT name FROM project_grants WHERE project = ? AND kind = ? ORDER BY name';
    return this.db.all<{ name: string }>(sql, project, kind).map(({ name }) => name);
  }

  /** Does nothing if the project is no longer trusted. */
  grant(project: string, kind: ProjectGrantKind, name: string): void {
    if (this.has(project)) this.db.run('INSERT OR IGNORE INTO project_grants VALUES (?, ?, ?)', project, kind, name);
  }

  revoke(project: string, name: string): boolean {
    return this.db.run('DELETE FROM project_grants WHERE project = ? AND name = ?', project, name).changes > 0;
  }
}

// The hosts that an owner has allowed permanently. A host includes its `www.` form, and no other subdomain.
import type { Database } from '../store/database.ts';
import { hostOf } from '../system/addresses.ts';

export function siteOf(url: URL): string {
  return hostOf(url).replace(/^www\.(?=.*\.)/, '');
}

export class Sites {
  constructor(private readonly db: Database) {}

  list(): string[] {
    return this.db.all<{ host: string }>('SELECT host FROM allowed_sites ORDER BY host').map(({ host }) => host);
  }

  has(host: string): boolean {
    return !!this.db.get('SELECT 1 FROM allowed_sites WHERE host = ?', host);
  }

  allow(host: string): void {
    this.db.run('INSERT OR IGNORE INTO allowed_sites (host) VALUES (?)', host);
  }

  remove(host: string): boolean {
    return this.db.run('DELETE FROM allowed_sites WHERE host = ?', host).changes > 0;
  }
}

// A URL can leak whatever the model has read to the owner of its host. So the gate records where each URL came from: an
// owner, a search, a page, or the model itself.
import { unescape as percentDecoded } from 'node:querystring';
import type { Database } from '../store/database.ts';
import { addressesIn, certainAddressesIn } from '../system/links.ts';
import type { CallContext, Fetch, Links } from '../tools/contract.ts';
import { type Sites, siteOf } from './sites.ts';

/** The limit for one turn and its subtasks. Without it, the model could encode a message in which links it follows. */
export const MAX_LINKS_FOLLOWED = 8;
/** The limit for one session. The oldest links are deleted first. */
const MAX_LINKS_STORED = 10_000;

/**
 * `given`: the URL cannot contain data that the model chose, or an owner has allowed its host. `link`: it was on a
 * fetched page. `made-up`: the model composed it.
 */
export type AddressSource = 'given' | 'link' | 'link-over-limit' | 'made-up';

type StoredSource = 'owner' | 'task' | 'search' | 'page';

/** The call that would fetch an address. The session and the turn are those that the person sees. */
type FetchingCall = Pick<CallContext, 'sessionId' | 'turnId' | 'callId' | 'external'>;

export class AddressSources {
  constructor(
    private readonly db: Database,
    private readonly sites: Sites,
  ) {}

  /** `knowsOnlyOwner`: the model had been told nothing but an owner's words when it made the call. */
  sourceOf({ url, ledBy }: Fetch, call: FetchingCall, knowsOnlyOwner: boolean): AddressSource {
    const site = siteOf(new URL(url));
    if (ledBy === 'public-page' || this.sites.has(site) || this.#storedSources(call, site).includes('task'))
      return 'given';
    if (ledBy === 'local-page') return 'made-up';
    const sources = this.#storedSources(call, url);
    if (knowsOnlyOwner || sources.some((source) => source !== 'page')) return 'given';
    // Each external call is a turn of its own, so the limit on links would never be reached.
    if (sources.length === 0 || call.external) return 'made-up';
    return this.#mayFollow(call) ? 'link' : 'link-over-limit';
  }

  /** Counts a call towards the turn's limit on links. False if other calls used up the limit since it was judged. */
  follow(call: FetchingCall): boolean {
    const { sessionId, turnId, callId } = call;
    if (!this.#mayFollow(call)) return false;
    this.db.run('DELETE FROM followed_links WHERE session_id = ? AND turn_id < ?', sessionId, turnId);
    this.db.run('INSERT OR IGNORE INTO followed_links VALUES (?, ?, ?)', sessionId, turnId, callId);
    return true;
  }

  /** Records the URLs in an owner's message, and the home pages of their sites. */
  ownerWrote(sessionId: number, text: string): void {
    const urls = addressesIn(text);
    const written = urls.flatMap(({ href }) => withAndWithoutFragment(href));
    const homePages = urls.flatMap((url) =>
      [url.host, url.host.startsWith('www.') ? url.host.slice(4) : `www.${url.host}`].flatMap((host) => [
        `https://${host}/`,
        `${url.protocol}//${host}/`,
      ]),
    );
    this.#add(sessionId, 'owner', [...written, ...written.map(toggleTrailingSlash), ...homePages]);
  }

  /** Allows one run of an automation to fetch from the hosts named in its task, which an owner approved. */
  taskApproved(sessionId: number, task: string): void {
    this.#add(sessionId, 'task', hostsIn(task));
  }

  recordLinks(call: FetchingCall, { urls, page }: Links): void {
    const { sessionId } = call;
    // A page can echo its own URL as a link. If the model composed that URL, such links are the model's too.
    const isComposed = page !== undefined && this.#storedSources(call, page).length === 0;
    const own = isComposed ? urls.filter(notEchoedFrom(new URL(page))) : urls;
    this.#add(sessionId, page === undefined ? 'search' : 'page', own.flatMap(withAndWithoutFragment));
    this.db.run(
      `DELETE FROM given_addresses WHERE id IN
         (SELECT id FROM given_addresses WHERE session_id = ? AND source = 'page' ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      sessionId,
      MAX_LINKS_STORED,
    );
  }

  #add(sessionId: number, source: StoredSource, addresses: string[]): void {
    if (addresses.length === 0) return;
    this.db.run(
      'INSERT OR REPLACE INTO given_addresses (session_id, address, source) SELECT ?, value, ? FROM json_each(?)',
      ...[sessionId, source, JSON.stringify([...new Set(addresses)])],
    );
  }

  #storedSources({ sessionId }: FetchingCall, address: string): StoredSource[] {
    const sql = 'SELECT source FROM given_addresses WHERE session_id = ? AND address = ?';
    return this.db.all<{ source: StoredSource }>(sql, sessionId, address).map(({ source }) => source);
  }

  #mayFollow({ sessionId, turnId, callId }: FetchingCall): boolean {
    const sql = 'SELECT call_id FROM followed_links WHERE session_id = ? AND turn_id = ? AND call_id != ?';
    return this.db.all(sql, sessionId, turnId, callId).length < MAX_LINKS_FOLLOWED;
  }
}

export function hostsIn(text: string): string[] {
  return [...new Set(certainAddressesIn(text).map(siteOf))];
}

/** A fetch leaves the fragment out, and the browser keeps it. */
function withAndWithoutFragment(href: string): string[] {
  return [href, href.replace(/#.*/s, '')];
}

/** `/docs` for `/docs/`, and the other way round. */
function toggleTrailingSlash(href: string): string {
  return href.replace(/^[^?#]*/, (path) => (path.endsWith('/') ? path.slice(0, -1) : `${path}/`));
}

function notEchoedFrom({ hostname, pathname, search, hash }: URL): (link: string) => boolean {
  const asked = percentDecoded(pathname + search + hash).toLowerCase();
  return (link) => {
    const host = new URL(link).hostname;
    return host === hostname || !asked.includes(host);
  };
}

// Tells a server which folders it may work in: those of the session whose call it runs.
// A connection has one list of roots, so once a server has asked for it, calls with different scopes take turns.
import { EventEmitter, once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { Root } from '@modelcontextprotocol/sdk/types.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import { LOOPBACK } from '../../system/http.ts';
import { expandHome, isFolder } from '../../system/paths.ts';
import type { CallContext } from '../../tools/contract.ts';

const ASK_WITHIN_MS = 2000;
/** A server does not say when it has applied new roots. It checks them on the disk first. */
const APPLY_MS = 200;

/**
 * Another machine has no use for this one's paths. A server that is given a folder in the config keeps to that
 * folder: server-filesystem would drop it for the roots.
 */
export function offersRoots({ roots, url, args, env, cwd }: McpServerConfig): boolean {
  if (roots !== undefined) return roots;
  if (url) return LOOPBACK.test(new URL(url).hostname);
  const words = [...args, ...Object.values(env)].flatMap((value) => [value, ...value.split(/[\s=,:"']+/)]);
  const isPath = (word: string): boolean => (cwd ? word !== '' : /^([/~.]|\w:)/.test(word));
  return !words.some((word) => isPath(word) && isFolder(resolve(expandHome(cwd ?? '/'), expandHome(word))));
}

export class Roots {
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** The folders of each call that is under way. */
  readonly #held = new Set<string[]>();
  /** What the server was last told. Undefined until it asks. */
  #told: string[] | undefined;
  #telling: Promise<void> | undefined;

  constructor(private readonly announceChange: () => Promise<void>) {}

  /** Answers the server. Calls with different scopes can be under way when it first asks, and it gets what they share. */
  list(): Root[] {
    const [first = this.#told ?? [], ...others] = this.#held;
    this.#told = first.filter((path) => others.every((folders) => folders.includes(path)));
    this.#events.emit('asked');
    return this.#told.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) }));
  }

  /** Resolves, when the server has this call's roots, to the way to release them. */
  async enter({ scope, folder }: CallContext, signal: AbortSignal): Promise<() => void> {
    // A root cannot be marked as read-only.
    const folders = scope.filter(({ readOnly }) => !readOnly).map(({ path }) => path);
    const differs = (other: string[]): boolean => !isDeepStrictEqual(other, folders);
    // If no root exists, a server may keep the earlier ones, which were another session's.
    await mkdir(folder, { recursive: true });
    while (this.#told && [...this.#held].some(differs)) await once(this.#events, 'left', { signal });
    this.#held.add(folders);
    if (this.#told && differs(this.#told)) this.#telling ??= this.#tell(folders);
    await this.#telling;
    return () => {
      this.#held.delete(folders);
      this.#events.emit('left');
    };
  }

  async #tell(folders: string[]): Promise<void> {
    const signal = AbortSignal.timeout(ASK_WITHIN_MS);
    // A broken connection fails the call itself.
    await Promise.all([once(this.#events, 'asked', { signal }), this.announceChange()]).catch(() => {});
    await sleep(APPLY_MS);
    // A server that did not ask is not waited for again.
    this.#told = folders;
    this.#telling = undefined;
  }
}

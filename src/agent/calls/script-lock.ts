// A script runs unasked, and can turn a folder in tmp/ into a link between the moment that another call's paths are
// judged and the moment that they are used. So scripts and such calls take turns.
import { EventEmitter, once } from 'node:events';
import type { PreviewedCall } from './call-planner.ts';

type Side = 'script' | 'paths';

interface LockState extends Record<Side, number> {
  hasRunScript: boolean;
}

/** A command that is not read-only takes no lock: it was not cleared for its paths, and may take long. */
function sideOf({ plan: { effects }, verdict }: PreviewedCall): Side | undefined {
  if (effects.some(({ kind }) => kind === 'script')) return 'script';
  const restsOnPaths = effects.some(
    ({ kind }) => kind === 'read' || kind === 'write' || (kind === 'shell' && verdict.reads),
  );
  return restsOnPaths ? 'paths' : undefined;
}

/** One guest, or one client, can have several sessions at work. */
function lockKeyOf({ context }: PreviewedCall): string | number {
  if (context.audience === 'guest') return 'guests';
  return context.external ? 'external' : context.sessionId;
}

export class ScriptLock {
  readonly #locks = new Map<string | number, LockState>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** `isStale` tells `work` that a script may have run since the call was judged. */
  async hold<Value>(
    call: PreviewedCall,
    signal: AbortSignal,
    work: (isStale: boolean) => Promise<Value>,
  ): Promise<Value> {
    const side = sideOf(call);
    if (!side) return work(false);
    const key = lockKeyOf(call);
    const other = side === 'script' ? 'paths' : 'script';
    let isStale = false;
    while (this.#locks.get(key)?.[other]) {
      isStale = true;
      await once(this.#events, 'left', { signal });
    }
    const lock = this.#locks.get(key) ?? { script: 0, paths: 0, hasRunScript: false };
    this.#locks.set(key, lock);
    lock[side]++;
    if (side === 'script') lock.hasRunScript = true;
    try {
      return await work(isStale || (side === 'paths' && lock.hasRunScript));
    } finally {
      if (--lock[side] === 0 && !lock.hasRunScript) this.#locks.delete(key);
      this.#events.emit('left');
    }
  }
}

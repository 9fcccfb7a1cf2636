// A script runs unasked, and can turn a folder in tmp/ into a link between the moment that another call's paths are
// judged and the moment that they are used. So scripts and such calls take turns.
import { EventEmitter, once } from 'node:events';
import type { PreviewedCall } from './call-planner.ts';

type Side = 'script' | 'paths';

interface Party extends Record<Side, number> {
  hasRunScript: boolean;
}

/** A command that is not read-only was not cleared for its paths, and may take long. */
function sideOf({ plan: { effects }, verdict }: PreviewedCall): Side | undefined {
  if (effects.some(({ kind }) => kind === 'script')) return 'script';
  const restsOnPaths = effects.some(
    ({ kind }) => kind === 'read' || kind === 'write' || (kind === 'shell' && verdict.reads),
  );
  return restsOnPaths ? 'paths' : undefined;
}

/** One guest, or one client, can have several sessions at work. */
function partyOf({ context }: PreviewedCall): string | number {
  if (context.audience === 'guest') return 'guests';
  return context.external ? 'external' : context.sessionId;
}

export class ScriptLock {
  readonly #parties = new Map<string | number, Party>();
  readonly #news = new EventEmitter().setMaxListeners(0);

  /** `isStale` tells `work` that a script may have run since the call was judged. */
  async hold<Value>(
    call: PreviewedCall,
    signal: AbortSignal,
    work: (isStale: boolean) => Promise<Value>,
  ): Promise<Value> {
    const side = sideOf(call);
    if (!side) return work(false);
    const key = partyOf(call);
    const other = side === 'script' ? 'paths' : 'script';
    let isStale = false;
    while (this.#parties.get(key)?.[other]) {
      isStale = true;
      await once(this.#news, 'left', { signal });
    }
    const party = this.#parties.get(key) ?? { script: 0, paths: 0, hasRunScript: false };
    this.#parties.set(key, party);
    party[side]++;
    if (side === 'script') party.hasRunScript = true;
    try {
      return await work(isStale || (side === 'paths' && party.hasRunScript));
    } finally {
      if (--party[side] === 0 && !party.hasRunScript) this.#parties.delete(key);
      this.#news.emit('left');
    }
  }
}

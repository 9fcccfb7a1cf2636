// What the tools of plugins and of MCP servers have in common.
import { isDeepStrictEqual } from 'node:util';
import type { Text } from '../i18n/text.ts';
import type { Audience, Preview } from './contract.ts';

/** The time limit for checking an input against a JSON Schema. A pattern or branching references can take very long. */
export const MAX_CHECK_MS = 500;

/** The error of a plugin or server can hold its paths, settings and output, so only an owner's private chat gets it. */
export function faultFor(audience: Audience, fault: string): string {
  return audience === 'private' ? fault : 'It is not working. An owner can ask why in their private chat.';
}

/** What such a tool does with its input is unknown, so the card shows all of it. `version` names what would run. */
export function externalPreview(input: unknown, version: string, lines: Text[] = []): Preview {
  return { lines, block: { language: 'json', text: JSON.stringify(input, null, 1) }, fingerprint: version };
}

/** Returns the sources in `wanted`, but reuses any in `before` with the same settings. Closes the others in `before`. */
export function reconcileSources<Source extends { prefix: string; config: unknown; close(): void }>(
  before: Source[],
  wanted: Source[],
): Source[] {
  const now = wanted.map(
    (fresh) =>
      before.find((old) => old.prefix === fresh.prefix && isDeepStrictEqual(old.config, fresh.config)) ?? fresh,
  );
  for (const old of before) if (!now.includes(old)) old.close();
  return now;
}

/** Concurrent callers share one run of `work`. An abort ends only that caller's wait, as others may still be waiting. */
export class SharedWork<Value> {
  #running: Promise<Value> | undefined;

  constructor(private readonly work: () => Promise<Value>) {}

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  join(signal: AbortSignal): Promise<Value> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const stop = (): void => reject(signal.reason);
      signal.addEventListener('abort', stop);
      this.#running ??= this.work().finally(() => {
        this.#running = undefined;
      });
      this.#running.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
    });
  }
}

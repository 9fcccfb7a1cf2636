// What the tools of plugins and of MCP servers have in common.
import { isDeepStrictEqual } from 'node:util';
import type { Text } from '../i18n/text.ts';
import type { Audience, Preview } from './contract.ts';

/** For checking an input against a tool's JSON Schema. A pattern, or references that branch, can take years. */
export const MAX_CHECK_MS = 500;

/** Why one broke can hold its paths, its settings and whatever it printed, so only an owner's private chat is told. */
export function faultFor(audience: Audience, fault: string): string {
  return audience === 'private' ? fault : 'It is not working. An owner can ask why in their private chat.';
}

/** Nobody knows what such a tool makes of its input, so the card shows all of it. `version` identifies what would run. */
export function externalPreview(input: unknown, version: string, lines: Text[] = []): Preview {
  return { lines, block: { language: 'json', text: JSON.stringify(input, null, 1) }, fingerprint: version };
}

/** Of `wanted`, those that `before` has with the same settings are kept as they are. The rest of `before` are closed. */
export function reconciled<Source extends { prefix: string; config: unknown; close(): void }>(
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

/** Callers that come while `work` runs share it. A stop ends only that caller's wait: another may be waiting too. */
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

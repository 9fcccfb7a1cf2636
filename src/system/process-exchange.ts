// One request to a program: a text in, the end of its output back, within a time.
import { messageOf } from '../i18n/problem.ts';
import { type ProcessOptions, runProcess } from './process.ts';

export interface ExchangeOptions extends Omit<ProcessOptions, 'onOutput'> {
  timeoutMs: number;
  /** At least this much of the end of the output is kept. */
  keepBytes: number;
}

export type ExchangeResult = { output: Buffer } & (
  | { how: 'exited'; status: number }
  | { how: 'killed' | 'timed-out' | 'stopped' }
  | { how: 'not-started'; reason: string }
);

/** Never rejects. */
export async function exchange(argv: readonly string[], options: ExchangeOptions): Promise<ExchangeResult> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const onOutput = (chunk: Buffer): void => {
    chunks.push(chunk);
    bytes += chunk.length;
    while (bytes - (chunks[0]?.length ?? 0) >= options.keepBytes) bytes -= chunks.shift()?.length ?? 0;
  };
  const stop = new AbortController();
  const end = (): void => stop.abort();
  const timer = setTimeout(end, options.timeoutMs);
  options.signal.addEventListener('abort', end);
  if (options.signal.aborted) end();
  try {
    const { status, interrupted } = await runProcess(argv, { ...options, signal: stop.signal, onOutput });
    const output = Buffer.concat(chunks);
    if (interrupted) return { how: options.signal.aborted ? 'stopped' : 'timed-out', output };
    return status === undefined ? { how: 'killed', output } : { how: 'exited', status, output };
  } catch (error) {
    return { how: 'not-started', reason: messageOf(error), output: Buffer.alloc(0) };
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', end);
  }
}

// Bytes through a program and out again, for work that must not be able to hold up or bring down the gateway.
import { type ExchangeOptions, exchange } from './process-exchange.ts';

const MAX_STDERR_BYTES = 2000;

interface FilterOptions extends Pick<ExchangeOptions, 'env' | 'signal' | 'timeoutMs'> {
  maxBytes: number;
}

export type FilterResult =
  { how: 'done'; output: Buffer; stderr: string } | { how: 'failed' | 'timed-out' | 'too-large'; stderr: string };

/** `input` is the content, or an open file. Rejects if `signal` aborts. */
export async function filtered(
  argv: readonly string[],
  input: Buffer | string | number,
  options: FilterOptions,
): Promise<FilterResult> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const full = new AbortController();
  const ended = await exchange(argv, {
    ...options,
    cwd: '/',
    signal: AbortSignal.any([options.signal, full.signal]),
    keepBytes: MAX_STDERR_BYTES,
    input,
    read: (stdout) => {
      stdout.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > options.maxBytes) full.abort();
        else chunks.push(chunk);
      });
    },
  });
  options.signal.throwIfAborted();
  const stderr = 'reason' in ended ? ended.reason : ended.output.toString('utf8', 0, MAX_STDERR_BYTES).trim();
  if (full.signal.aborted) return { how: 'too-large', stderr };
  if (ended.how === 'exited' && ended.status === 0) return { how: 'done', output: Buffer.concat(chunks), stderr };
  return { how: ended.how === 'timed-out' ? 'timed-out' : 'failed', stderr };
}

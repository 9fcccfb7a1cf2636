// Bytes through a program and out again, for work that must not be able to hold up or bring down the gateway.
import { type Exchange, exchange } from './process-exchange.ts';

const KEPT_COMPLAINT = 2000;

interface Filter extends Pick<Exchange, 'env' | 'signal' | 'timeoutMs'> {
  maxBytes: number;
}

export type Filtered =
  { how: 'done'; output: Buffer; complaint: string } | { how: 'failed' | 'timed-out' | 'too-large'; complaint: string };

/** `complaint` is from its standard error. Rejects if `signal` aborts. */
export async function filtered(argv: readonly string[], input: Buffer | string, options: Filter): Promise<Filtered> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const full = new AbortController();
  const ended = await exchange(argv, {
    ...options,
    cwd: '/',
    signal: AbortSignal.any([options.signal, full.signal]),
    keepBytes: KEPT_COMPLAINT,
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
  const complaint = 'reason' in ended ? ended.reason : ended.output.toString('utf8', 0, KEPT_COMPLAINT).trim();
  if (full.signal.aborted) return { how: 'too-large', complaint };
  if (ended.how === 'exited' && ended.status === 0) return { how: 'done', output: Buffer.concat(chunks), complaint };
  return { how: ended.how === 'timed-out' ? 'timed-out' : 'failed', complaint };
}

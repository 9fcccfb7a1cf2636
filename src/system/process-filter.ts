// Bytes through a program and out again, for work that must not be able to hold up or bring down the gateway.
import { fileURLToPath } from 'node:url';
import { runProcess } from './process.ts';

const KEPT_COMPLAINT = 2000;

interface Filter {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  timeoutMs: number;
  mostBytes: number;
}

export type Filtered =
  { how: 'done'; output: Buffer; complaint: string } | { how: 'failed' | 'timed-out' | 'too-large'; complaint: string };

/** The command for one of the `filters/` entries of the build. */
export function ownFilter(name: 'flowchart' | 'silk'): string[] {
  return [process.execPath, fileURLToPath(new URL(`../../dist/filters/${name}.js`, import.meta.url))];
}

/** `complaint` is the start of its standard error. Rejects if `signal` aborts. */
export async function filtered(argv: readonly string[], input: Buffer | string, options: Filter): Promise<Filtered> {
  const chunks: Buffer[] = [];
  const errors: Buffer[] = [];
  let [bytes, errorBytes] = [0, 0];
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), options.timeoutMs);
  const { status, interrupted } = await runProcess(argv, {
    cwd: '/',
    env: options.env,
    signal: AbortSignal.any([options.signal, stop.signal]),
    onOutput: (chunk) => {
      if (errorBytes < KEPT_COMPLAINT) errors.push(chunk);
      errorBytes += chunk.length;
    },
    converse: (stdin, stdout) => {
      stdin.end(input);
      stdout.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > options.mostBytes) stop.abort();
        else chunks.push(chunk);
      });
    },
  }).finally(() => clearTimeout(timer));
  options.signal.throwIfAborted();
  const complaint = Buffer.concat(errors).toString('utf8', 0, KEPT_COMPLAINT).trim();
  if (bytes > options.mostBytes) return { how: 'too-large', complaint };
  if (interrupted) return { how: 'timed-out', complaint };
  return status === 0 ? { how: 'done', output: Buffer.concat(chunks), complaint } : { how: 'failed', complaint };
}

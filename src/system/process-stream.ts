// Streams a program's output, for a caller that may stop reading before the end.
import { PassThrough, pipeline } from 'node:stream';
import { type ProcessOptions, runProcess } from './process.ts';

const MAX_STDERR_BYTES = 2000;

/** The program did not exit with 0. The message is the start of its standard error. */
export class ProgramFailed extends Error {
  constructor(
    readonly status: number | undefined,
    stderr: string,
  ) {
    super(stderr);
  }
}

/** The program gets no environment but the PATH, unless it is given one, and is gone by the time the caller's loop is left. */
export async function* streamed(
  argv: readonly string[],
  options: Pick<ProcessOptions, 'cwd' | 'input' | 'signal'> & Partial<Pick<ProcessOptions, 'env'>>,
): AsyncGenerator<string> {
  const enough = new AbortController();
  const output = new PassThrough({ encoding: 'utf8' });
  let stderr = Buffer.alloc(0);
  const running = runProcess(argv, {
    env: { PATH: process.env.PATH },
    ...options,
    signal: AbortSignal.any([options.signal, enough.signal]),
    read: (stdout) => pipeline(stdout, output, () => {}),
    onOutput: (chunk) => {
      stderr = Buffer.concat([stderr, chunk]).subarray(0, MAX_STDERR_BYTES);
    },
  });
  // If it never started, nothing else would end the output.
  const gone = running.catch(() => {}).then(() => output.end());
  try {
    yield* output;
    const { status } = await running;
    options.signal.throwIfAborted();
    if (status !== 0) throw new ProgramFailed(status, stderr.toString().trim());
  } finally {
    enough.abort();
    await gone;
  }
}

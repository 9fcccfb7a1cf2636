// A small document can unpack to gigabytes or keep a parser busy for ever. So each is read by a short-lived
// process with a limit on its time and memory, which also keeps the parsers out of the gateway's memory.
import { fstatSync } from 'node:fs';
import { Problem } from '../i18n/problem.ts';
import { type FilterResult, filtered } from '../system/process-filter.ts';
import type { Reading } from './contract.ts';
import { hostFile } from './host-program.ts';
import * as limits from './limits.ts';
import { MemoryBudget } from './memory-budget.ts';
import type { Header, Job } from './protocol.ts';

/** An open file, or its bytes. */
export type Content = number | Buffer;

export interface Answer extends Omit<Reading, 'text'> {
  bodies: Buffer[];
}

/** Memory belongs to the machine, so every caller in this process shares the one budget. */
const budget = new MemoryBudget(limits.MEMORY_BUDGET_BYTES);

function runWith(share: number, job: Job, content: Content, signal: AbortSignal): Promise<FilterResult> {
  // Below the share, so that garbage is collected before the watchdog would count it.
  const heap = `--max-old-space-size=${Math.round((share * 0.7) / 1024 ** 2)}`;
  const argv = [process.execPath, heap, hostFile('document-host'), JSON.stringify(job), String(share)];
  const [timeoutMs, maxBytes] = [limits.MAX_SECONDS * 1000, limits.MAX_FILE_BYTES];
  const env = { PATH: process.env.PATH };
  return budget.run(share, signal, () => filtered(argv, content, { env, signal, timeoutMs, maxBytes }));
}

function answerIn(output: Buffer): Answer {
  let at = output.indexOf('\n') + 1;
  const header: Header = JSON.parse(output.toString('utf8', 0, at));
  if ('problem' in header) throw new Problem(header.problem);
  const { lengths, ...rest } = header;
  const bodies = lengths.map((length) => {
    at += length;
    return output.subarray(at - length, at);
  });
  return { ...rest, bodies };
}

/** Its `Problem` continues a sentence that starts with the file's name. */
export async function runJob(job: Job, content: Content, signal: AbortSignal): Promise<Answer> {
  const bytes = typeof content === 'number' ? fstatSync(content).size : content.length;
  if (bytes > limits.MAX_FILE_BYTES) throw new Problem(limits.TOO_LARGE);
  let result = bytes <= limits.SMALL_FILE_BYTES && (await runWith(limits.SMALL_SHARE_BYTES, job, content, signal));
  if (!result || result.how === 'failed') result = await runWith(limits.LARGE_SHARE_BYTES, job, content, signal);
  if (result.how === 'done') return answerIn(result.output);
  throw new Problem(result.how === 'too-large' ? limits.TOO_LARGE : limits.TOO_HEAVY);
}

// The readers' process. It does one job, and ends itself if it passes the memory that it was given.
import { fstatSync, readSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { clipped } from '../i18n/format.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { errorCode } from '../system/paths.ts';
import { isZip } from './formats.ts';
import { MAX_UNPACKED_BYTES, UNPACKS_TOO_LARGE } from './limits.ts';
import type { Header, Job } from './protocol.ts';
import { READERS } from './readers/list.ts';

const job: Job = JSON.parse(process.argv[2] ?? '');

/** Runs on a thread of its own, so it works while a parser spins. */
const WATCHDOG = `setInterval(() => {
  if (process.memoryUsage.rss() > ${Number(process.argv[3])}) process.kill(process.pid, 'SIGKILL');
}, 20)`;

async function input(): Promise<Buffer> {
  const stats = fstatSync(0);
  if (!stats.isFile()) return buffer(process.stdin);
  // By position, since the gateway shares the descriptor's offset and may pass it again.
  const data = Buffer.alloc(stats.size);
  return data.subarray(0, readSync(0, data, 0, data.length, 0));
}

async function refuseZipBomb(data: Buffer): Promise<void> {
  const { entries } = await (await import('./zip-archive.ts')).ZipArchive.open(data);
  const unpacked = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (unpacked > MAX_UNPACKED_BYTES) throw new Problem(UNPACKS_TOO_LARGE);
}

async function work(): Promise<[Header, Buffer[]]> {
  const file = { name: job.name, data: await input() };
  if (isZip(file.data)) await refuseZipBomb(file.data);
  const reader = await READERS[job.format]();
  if (job.extract && reader.extract) {
    const parts: Buffer[] = [];
    for (const part of job.extract) parts.push(await reader.extract(file, part));
    return [{ lengths: parts.map(({ length }) => length) }, parts];
  }
  const { text, ...rest } = await reader.read(file);
  const bytes = Buffer.from(text);
  return [{ ...rest, lengths: [bytes.length] }, [bytes]];
}

function problemOf(error: unknown): Text {
  if (error instanceof Problem) return error.text;
  // The readers of binary formats leave it to `Buffer` to check where a record ends.
  const isCutOff = /^ERR_(OUT_OF_RANGE|BUFFER_OUT_OF_BOUNDS)$/.test(errorCode(error) ?? '');
  const reason = isCutOff ? 'a record in it is cut off' : clipped(messageOf(error), 200);
  return t(
    `cannot be read as ${job.format} (${reason}). If it is damaged or has a password, ask for another copy.`,
    `无法按 ${job.format} 读取（${reason}）。如果文件已损坏或设有密码，请另发一份。`,
  );
}

function end(header: Header, bodies: Buffer[] = []): void {
  for (const bytes of [`${JSON.stringify(header)}\n`, ...bodies]) process.stdout.write(bytes);
  process.stdout.write('', () => process.exit(0));
}

new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();
// A library's messages would mix with the answer.
console.log = console.info = console.warn = console.error = () => {};
process.on('uncaughtException', (error) => end({ problem: problemOf(error) }));
end(...(await work()));

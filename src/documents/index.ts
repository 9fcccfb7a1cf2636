// Reads documents for `read_file`, the knowledge base and `web_fetch`.
import { subtle } from 'node:crypto';
import { fstatSync } from 'node:fs';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { AnswerCache } from './answer-cache.ts';
import type { Reading } from './contract.ts';
import type { Job } from './protocol.ts';
import { type Answer, type Content, runJob } from './run-job.ts';

export interface Source extends Omit<Job, 'extract'> {
  content: Content;
}

export interface Document extends Required<Omit<Reading, 'text'>> {
  /** UTF-8. It stays in bytes, since a workbook's text can be tens of megabytes. */
  text: Buffer;
}

const cache = new AnswerCache();

async function versionOf(content: Content): Promise<string> {
  if (typeof content !== 'number')
    return Buffer.from(await subtle.digest('SHA-256', content as Buffer<ArrayBuffer>)).toString('hex');
  const { dev, ino, size, ctimeNs } = fstatSync(content, { bigint: true });
  return `${dev}:${ino}:${size}:${ctimeNs}`;
}

async function answerTo(job: Job, content: Content, signal: AbortSignal): Promise<Answer> {
  const key = JSON.stringify([job, await versionOf(content)]);
  try {
    return await cache.get(key, signal, () => runJob(job, content, signal));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(t(`${job.name} ${error.text.en}`, `${job.name} ${error.text.zh}`));
  }
}

/** Throws a `Problem` that names the file. A second call for the same content does not parse it again. */
export async function readDocument({ content, ...job }: Source, signal: AbortSignal): Promise<Document> {
  const { bodies, parts = [], pictures = [], notes = [], unread = [] } = await answerTo(job, content, signal);
  return { text: bodies[0] ?? Buffer.alloc(0), parts, pictures, notes, unread };
}

/** The bytes of some of a document's `parts`, in the same order. */
export async function extractParts(
  { content, ...job }: Source,
  names: string[],
  signal: AbortSignal,
): Promise<Buffer[]> {
  return names.length > 0 ? (await answerTo({ ...job, extract: names }, content, signal)).bodies : [];
}

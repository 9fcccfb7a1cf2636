// Fetches the files of a message whose sender is admitted, and saves them under safe names.
import { mkdirSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { type Attachment, type Channel, SendError } from '../../channels/contract.ts';
import { pictureForModel } from '../../documents/pictures.ts';
import { clipped, normalized } from '../../i18n/format.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { retry } from '../../system/backoff.ts';
import type { Image } from '../../system/images.ts';
import { errorCode } from '../../system/paths.ts';
import type { Transcript } from './transcripts.ts';

const RETRY_DELAYS_MS = [500, 2000, 5000, 15_000];
/** At three bytes a character, well within a file name's 255. */
const MAX_NAME_LENGTH = 70;

export type Download = { attachment: Attachment } & (
  | { data: Buffer; image?: Image; transcript?: Transcript }
  | { problem: Text }
);

async function downloadOne(
  channel: Channel | undefined,
  attachment: Attachment,
  signal: AbortSignal,
): Promise<Download> {
  if (!channel?.download)
    return { attachment, problem: t('This channel cannot fetch files.', '这个渠道无法接收文件。') };
  const download = channel.download.bind(channel);
  try {
    const file = await retry(() => download(attachment, signal), retryDelay, signal);
    const { name = attachment.name, data } = Buffer.isBuffer(file) ? { data: file } : file;
    // The file is saved whatever happens here, and reading it tells the model what went wrong.
    const image = await pictureForModel(data, signal).catch(() => void signal.throwIfAborted());
    return { attachment: { ...attachment, name }, data, image };
  } catch (error) {
    return { attachment, problem: textOf(error) };
  }
}

function retryDelay(error: unknown, retries: number): number | undefined {
  return error instanceof SendError && error.failure === 'retry' ? RETRY_DELAYS_MS[retries] : undefined;
}

/** A file that cannot be had is reported in its place, and the rest still arrive. */
export function downloadAll(
  channel: Channel | undefined,
  attachments: Attachment[],
  signal: AbortSignal,
): Promise<Download[]> {
  return Promise.all(attachments.map((attachment) => downloadOne(channel, attachment, signal)));
}

/** Adds the transcript of each voice message. */
export function withTranscripts(
  downloads: Download[],
  transcribe: (recording: Buffer) => Promise<Transcript>,
): Promise<Download[]> {
  return Promise.all(
    downloads.map(async (each) =>
      'data' in each && each.attachment.kind === 'voice' ? { ...each, transcript: await transcribe(each.data) } : each,
    ),
  );
}

export function transcriptIn(download: Download): Transcript | undefined {
  return 'data' in download ? download.transcript : undefined;
}

/** One plain name: no folders, nothing hidden or invisible, and nothing that a shell or a program would act on. */
export function safeName(name: string): string {
  const last = normalized(name, 'NFC').split(/[/\\]/).at(-1) ?? '';
  const cleaned = last
    .replace(/\p{C}/gu, '')
    .replace(/[<>:"|?*$`;&'!]|[^\S ]/gu, '_')
    .replace(/^[\s.~-]+|(?<![\s.])[\s.]+$/g, '');
  const extension = extname(cleaned).length <= 10 ? extname(cleaned) : '';
  return (clipped(cleaned.slice(0, cleaned.length - extension.length), MAX_NAME_LENGTH) || 'file') + extension;
}

/** Never overwrites: a second `a.csv` becomes `a-2.csv`. Returns the path. */
export function saveInto(folder: string, name: string, data: Buffer): string {
  mkdirSync(folder, { recursive: true });
  const safe = safeName(name);
  const extension = extname(safe);
  for (let copy = 1; ; copy++) {
    const path = join(
      folder,
      copy === 1 ? safe : `${safe.slice(0, safe.length - extension.length)}-${copy}${extension}`,
    );
    try {
      writeFileSync(path, data, { flag: 'wx', flush: true });
      return path;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/** Saves those that arrived into the session's `input/`, and returns their paths. */
export function saveAll(sessionFolder: string, downloads: Download[]): string[] {
  const folder = join(sessionFolder, 'input');
  return downloads.flatMap((each) => ('data' in each ? [saveInto(folder, each.attachment.name, each.data)] : []));
}

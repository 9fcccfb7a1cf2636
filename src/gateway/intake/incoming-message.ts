// Turns a chat message into what the model will read.
import { join } from 'node:path';
import { notice, quoted, words } from '../../agent/blocks.ts';
import type { UserBlock } from '../../agent/models/contract.ts';
import type { IncomingMessage } from '../../agent/sessions/mailbox.ts';
import { fileNotice, quoteBlock, senderNotice } from '../../agent/stored-blocks.ts';
import type { InboundMessage } from '../../channels/contract.ts';
import { clipped, size } from '../../i18n/format.ts';
import type { Person } from '../../outbox/chats.ts';
import { type Download, safeName, saveInto, transcriptIn } from './downloads.ts';

const MAX_SUMMARY_LENGTH = 200;
const MAX_QUOTE_LENGTH = 4000;

/** In the form that channels give a platform's own transcript. */
function transcriptOf(download: Download): string | undefined {
  const transcript = transcriptIn(download);
  return transcript && 'words' in transcript ? `[Voice] ${transcript.words}` : undefined;
}

function withVoice(text: string | undefined, downloads: Download[]): string {
  return [text?.trim(), ...downloads.map(transcriptOf)].filter(Boolean).join('\n');
}

/** Those of the quoted message come first. */
function bySource({ quote }: InboundMessage, downloads: Download[]): { ofQuote: Download[]; own: Download[] } {
  const count = quote?.attachments?.length ?? 0;
  return { ofQuote: downloads.slice(0, count), own: downloads.slice(count) };
}

/** Whether all that the person said was in voice messages that could not be understood. */
export function isOnlyFailedVoice(message: InboundMessage, downloads: Download[]): boolean {
  const { own } = bySource(message, downloads);
  return own.length > 0 && !withVoice(message.text, own) && own.every(transcriptIn);
}

/** Saves the file into the session's `input/`. */
function fileBlocks(download: Download, folder: string): UserBlock[] {
  const { name, kind } = download.attachment;
  if ('problem' in download)
    return [notice(`The attached ${quoted(safeName(name))} could not be fetched, and the person has been told.`)];
  if (transcriptOf(download)) return [];
  const path = saveInto(join(folder, 'input'), name, download.data);
  const saved = fileNotice(path, size(download.data.length), kind === 'voice');
  return download.image ? [saved, { type: 'image', ...download.image }] : [saved];
}

export function incomingMessageOf(
  message: InboundMessage,
  person: Person,
  downloads: Download[],
  folder: string,
): IncomingMessage {
  const { ofQuote, own } = bySource(message, downloads);
  const text = withVoice(message.text, own);
  // A quoted recording may be anyone's, and must not pass for the sender's own words.
  const quote = withVoice(message.quote?.text, ofQuote);
  const blocks: UserBlock[] = [];
  if (!message.direct || !person.owner) blocks.push(senderNotice(person));
  if (quote) blocks.push(quoteBlock(clipped(quote, MAX_QUOTE_LENGTH)));
  blocks.push(...downloads.flatMap((download) => fileBlocks(download, folder)));
  if (text) blocks.push(words(text));
  const about = text || downloads.map(({ attachment }) => safeName(attachment.name)).join(', ') || quote;
  return { address: message.address, person, blocks, summary: summaryOf(about) };
}

export function summaryOf(text: string): string {
  return clipped(text.replace(/\s+/g, ' '), MAX_SUMMARY_LENGTH);
}

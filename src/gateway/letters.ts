// Turns a chat message into what the model will read.
import { join } from 'node:path';
import { notice, quoted, words } from '../agent/blocks.ts';
import type { Letter } from '../agent/mailbox.ts';
import type { UserBlock } from '../agent/models/contract.ts';
import type { InboundMessage } from '../channels/contract.ts';
import { clipped, size } from '../i18n/format.ts';
import type { Person } from '../outbox/chats.ts';
import { type Download, safeName, saveInto } from './downloads.ts';

const LONGEST_SUMMARY = 200;
const LONGEST_QUOTE = 4000;

/** Saves the file into the session's `input/`. */
function fileBlocks(download: Download, folder: string): UserBlock[] {
  const { name, kind } = download.attachment;
  if ('problem' in download)
    return [notice(`The attached ${quoted(safeName(name))} could not be fetched, and the person has been told.`)];
  const path = saveInto(join(folder, 'input'), name, download.data);
  const what = kind === 'voice' ? 'A voice message with no transcript' : 'An attached file';
  const saved = notice(`${what} (${size(download.data.length)}) is at ${quoted(path)}.`);
  return download.image ? [saved, { type: 'image', ...download.image }] : [saved];
}

export function letterOf(message: InboundMessage, person: Person, downloads: Download[], folder: string): Letter {
  const text = message.text.trim();
  const quote = message.quote?.text.trim() ?? '';
  const blocks: UserBlock[] = [];
  if (!message.direct || !person.owner)
    blocks.push(notice(`From ${person.owner ? 'the owner' : 'the guest'} ${quoted(person.name)}.`));
  if (quote) blocks.push(words(`[In reply to:]\n${clipped(quote, LONGEST_QUOTE).replace(/^/gm, '> ')}`));
  blocks.push(...downloads.flatMap((download) => fileBlocks(download, folder)));
  if (text) blocks.push(words(text));
  const about = text || downloads.map(({ attachment }) => safeName(attachment.name)).join(', ') || quote;
  return { address: message.address, person, blocks, summary: clipped(about.replace(/\s+/g, ' '), LONGEST_SUMMARY) };
}

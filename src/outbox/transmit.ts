// Takes one outbox row one step further: sends its next part, edits its message, or removes it.
import { type Carrier, type Part, type Receipt, SendError } from '../channels/contract.ts';
import { oversize, size } from '../i18n/format.ts';
import { type Language, type Text, t } from '../i18n/text.ts';
import { imageFormat } from '../system/images.ts';
import { hintOf } from './hints.ts';
import type { Outgoing } from './message.ts';
import { piecesOf, renditions, withFooter } from './pieces.ts';
import type { PendingMessage, Queue } from './queue.ts';
import { MORE_WAITING } from './send-quota.ts';

/** Drops a row that this carrier cannot show, or replaces it with its `brief`. Returns whether it did either. */
export function settleUnshowable(row: PendingMessage, carrier: Carrier, queue: Queue): boolean {
  const { message, receipt } = row;
  if (hintOf(row, carrier)) return false;
  const wouldUpdate = receipt !== undefined || message?.tone === 'progress';
  if (message ? carrier.edit || !wouldUpdate : receipt && carrier.remove) return false;
  if (message?.brief) queue.resendAs(row, { text: message.brief, tone: 'remark' });
  else queue.drop(row);
  return true;
}

interface Context {
  language: Language;
  moreIsComing(): boolean;
  /** Runs while the row is still pending. */
  onDoubt(reason: Text): void;
}

export async function transmit(
  row: PendingMessage,
  carrier: Carrier,
  queue: Queue,
  { language, moreIsComing, onDoubt }: Context,
): Promise<void> {
  const { address, message, receipt } = row;
  if (!message) {
    if (receipt) await carrier.remove?.(address, receipt.messageId);
    return queue.drop(row);
  }
  const limits = carrier.limits(address);
  const done = (accepted: Receipt): void =>
    queue.sent(row, accepted, message.tone === 'progress' ? Date.now() + limits.progressGapMs : 0);
  const pieces = row.file ? [] : (row.rest ?? piecesOf(message, language, carrier, limits));
  const piece = receipt ? pieces.at(-1) : pieces[0];
  const parts = row.file ? [filePart(message, row.file, limits.fileBytes)] : piece && renditions(piece);
  if (!parts) return queue.drop(row);
  if (receipt) {
    await firstAccepted(
      parts,
      async (part) => part.kind === 'text' && carrier.edit?.(address, receipt.messageId, part),
    );
    return done(receipt);
  }

  const rest = pieces.slice(1);
  const key = `${row.createdAt.toString(36)}-${row.id}-${row.revision}-${rest.length}`;
  // The last send says how to get the rest, unless it is a card, which is answered anyway.
  const isLastOfMore =
    limits.sendsLeft === 1 &&
    (rest.length > 0 || (!message.buttons && (queue.hasWaiting(address, row.id) || moreIsComing())));
  const toSend = isLastOfMore
    ? parts.flatMap((part) => withNote(part, MORE_WAITING[language], carrier, limits.length))
    : parts;
  if (toSend.length === 0) {
    await carrier.send(address, { kind: 'text', markdown: MORE_WAITING[language] }, `${key}-more`);
    return;
  }
  const accepted = await firstAccepted(toSend, (part) => carrier.send(address, part, key));
  if (accepted.doubt) onDoubt(accepted.doubt);
  return rest.length > 0 ? queue.sentSome(row, rest) : done(accepted);
}

/** Nothing if the part has no room for the note. */
function withNote(part: Part, note: string, carrier: Carrier, length: number): Part[] {
  if (part.kind === 'file') return [];
  const markdown = withFooter(part.markdown, note);
  return carrier.measure(markdown) <= length ? [{ ...part, markdown }] : [];
}

function filePart({ text }: Outgoing, data: Buffer, maxBytes: number): Part {
  const name = String(text);
  if (data.length <= maxBytes) return { kind: 'file', name, data, image: imageFormat(data) !== undefined };
  throw new SendError(
    'permanent',
    t(
      `${name} is ${oversize(data.length)}, and this app takes files of up to ${size(maxBytes)}.`,
      `${name} 有 ${oversize(data.length)}，而这个应用最多只能发送 ${size(maxBytes)} 的文件。`,
    ),
  );
}

/** Tries the next, plainer part when the platform refuses the markup, or refuses a part that has buttons. */
async function firstAccepted<Result>(parts: Part[], send: (part: Part) => Promise<Result>): Promise<Result> {
  let refusal: unknown;
  for (const part of parts) {
    try {
      return await send(part);
    } catch (error) {
      const failure = error instanceof SendError ? error.failure : undefined;
      if (failure !== 'format' && !(failure === 'permanent' && part.kind === 'text' && part.buttons)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

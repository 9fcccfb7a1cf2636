// Drafts and reactions. They are outbox rows, so one that a crash left behind is still removed. But they are only hints:
// a failure is not retried and holds up nothing, and a success proves nothing about other messages.
import { type Carrier, type Receipt, SendError } from '../channels/contract.ts';
import type { Language } from '../i18n/text.ts';
import { piecesOf } from './pieces.ts';
import type { PendingMessage, Queue } from './queue.ts';

type Hint = NonNullable<Receipt['hint']>;

/** What the row is shown as, unless that is a message. Once it is shown, that does not change. */
export function hintOf({ address, message, receipt }: PendingMessage, carrier: Carrier): Hint | undefined {
  if (receipt) return receipt.hint;
  if (message?.reactTo) return 'reaction';
  return message?.draft && carrier.limits(address).draftGapMs !== undefined ? 'draft' : undefined;
}

export async function transmitHint(
  row: PendingMessage,
  hint: Hint,
  carrier: Carrier,
  queue: Queue,
  { language, onFailure }: { language: Language; onFailure(error: unknown): void },
): Promise<void> {
  const { address, message, receipt } = row;
  const { drafts, reactions } = carrier;
  const moment = receipt?.moment ?? { time: Date.now() };
  if (!message) {
    const id = receipt?.messageId ?? '';
    await (hint === 'draft' ? drafts?.end(address, id) : reactions?.remove(address, id))?.catch(onFailure);
    return queue.drop(row);
  }
  if (message.reactTo) {
    const ref = await reactions?.add(address, message.reactTo).catch(onFailure);
    return ref ? queue.shown(row, { messageId: ref, moment, hint }, 0) : queue.drop(row);
  }
  const limits = carrier.limits(address);
  const id = `${row.createdAt.toString(36)}-${row.id}`;
  const [piece] = piecesOf(message, language, carrier, limits);
  let waitMs = limits.draftGapMs ?? limits.progressGapMs;
  try {
    if (piece?.kind === 'text') await drafts?.show(address, id, piece.markdown);
  } catch (error) {
    onFailure(error);
    if (error instanceof SendError) waitMs = Math.max(waitMs, error.retryAfterMs ?? 0);
  }
  queue.shown(row, { messageId: id, moment, hint }, Date.now() + waitMs);
}

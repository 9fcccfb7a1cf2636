// Albums and long pastes arrive in pieces, and count as one message. Pure.
import type { InboundEvent, InboundMessage } from '../../channels/contract.ts';
import { parseCommand } from '../../commands/parse.ts';

/** How long a piece waits for the next. An ordinary message never waits. */
const NEXT_PIECE_MS = 1000;
const STALE_AFTER_MS = 3_600_000;

export interface Arrival {
  id: number;
  event: InboundEvent;
  receivedAt: number;
}

export interface AssembledEvent {
  ids: number[];
  event: InboundEvent;
  /** Not complete before this time. */
  completeAt: number;
}

/** How long ago it was sent, if that is too long to act on it without asking. */
export function staleness({ moment }: InboundMessage, now: number): number | undefined {
  return now - moment.time > STALE_AFTER_MS ? now - moment.time : undefined;
}

function continues(assembled: AssembledEvent, { event: next, receivedAt }: Arrival, now: number): boolean {
  const first = assembled.event;
  if (first.kind !== 'message' || next.kind !== 'message' || first.sender.id !== next.sender.id) return false;
  if (parseCommand(next.text)) return false;
  if (first.partial) return receivedAt <= assembled.completeAt;
  // A backlog from one person gets one question, not one for each message.
  return (
    first.addressed && next.addressed && !parseCommand(first.text) && !!staleness(first, now) && !!staleness(next, now)
  );
}

function merged(first: InboundMessage, next: InboundMessage): InboundMessage {
  return {
    ...first,
    text: [first.text, next.text].filter(Boolean).join('\n'),
    attachments: [...first.attachments, ...next.attachments],
    quote: first.quote ?? next.quote,
    addressed: first.addressed || next.addressed,
    partial: next.partial,
  };
}

/** One chat's waiting events, in order, with each person's pieces joined. */
export function assemble(arrivals: Arrival[], now: number): AssembledEvent[] {
  const events: AssembledEvent[] = [];
  for (const arrival of arrivals) {
    const { id, event, receivedAt } = arrival;
    const completeAt = event.kind === 'message' && event.partial ? receivedAt + NEXT_PIECE_MS : 0;
    const last = events.findLast((assembled) => assembled.event.sender.id === event.sender.id);
    if (last?.event.kind === 'message' && event.kind === 'message' && continues(last, arrival, now)) {
      Object.assign(last, { ids: [...last.ids, id], event: merged(last.event, event), completeAt });
    } else {
      events.push({ ids: [id], event, completeAt });
    }
  }
  return events;
}

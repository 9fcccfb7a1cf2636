// Albums, long pastes, and a file with its question arrive in pieces, and count as one message. Pure.
import { soundsLikeAnswer } from '../../approval/answers.ts';
import type { InboundMessage, InboundPress } from '../../channels/contract.ts';
import { asksForMore, parseCommand } from '../../commands/parse.ts';

/** How long a piece waits for the next. An ordinary message never waits. */
const NEXT_PIECE_MS = 1000;
const STALE_AFTER_MS = 3_600_000;

/** A message, with what the inbox has learnt of it. */
export interface Arrived extends InboundMessage {
  /** The ids of the pieces that were joined to it. */
  laterIds?: string[];
  /** It was edited while it waited, so it is only words for the agent. */
  edited?: boolean;
}

export type ArrivedEvent = Arrived | InboundPress;

export interface Arrival {
  id: number;
  event: ArrivedEvent;
  receivedAt: number;
}

export interface AssembledEvent {
  ids: number[];
  event: ArrivedEvent;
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
  if (first.captionWaitMs && receivedAt <= assembled.completeAt) return !mayAnswerCard(next.text);
  // A backlog from one person gets one question, not one for each message.
  return (
    first.addressed && next.addressed && !parseCommand(first.text) && !!staleness(first, now) && !!staleness(next, now)
  );
}

function mayAnswerCard(text: string): boolean {
  return soundsLikeAnswer(text) || asksForMore(text) || /^\s*\d{1,2}\s*$/.test(text);
}

function waitForMoreMs(event: ArrivedEvent): number | undefined {
  if (event.kind !== 'message') return undefined;
  return event.partial ? NEXT_PIECE_MS : event.captionWaitMs;
}

function merged(first: Arrived, next: Arrived): Arrived {
  return {
    ...first,
    text: [first.text, next.text].filter(Boolean).join('\n'),
    attachments: [...first.attachments, ...next.attachments],
    quote: first.quote ?? next.quote,
    addressed: first.addressed || next.addressed,
    partial: next.partial,
    captionWaitMs: next.captionWaitMs,
    laterIds: [...(first.laterIds ?? []), next.id],
    edited: first.edited || next.edited,
  };
}

/** One chat's waiting events, in order, with each person's pieces joined. */
export function assemble(arrivals: Arrival[], now: number): AssembledEvent[] {
  const events: AssembledEvent[] = [];
  for (const arrival of arrivals) {
    const { id, event, receivedAt } = arrival;
    const waitMs = waitForMoreMs(event);
    const completeAt = waitMs ? receivedAt + waitMs : 0;
    const last = events.findLast((assembled) => assembled.event.sender.id === event.sender.id);
    if (last?.event.kind === 'message' && event.kind === 'message' && continues(last, arrival, now)) {
      Object.assign(last, { ids: [...last.ids, id], event: merged(last.event, event), completeAt });
    } else {
      // Whatever the person wrote next must not wait for a question that can no longer join the file.
      if (last?.event.kind === 'message' && last.event.captionWaitMs && event.kind === 'message') last.completeAt = 0;
      events.push({ ids: [id], event, completeAt });
    }
  }
  return events;
}

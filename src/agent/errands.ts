// Turns that the gateway begins for its own ends, and how much of each the chat gets to see. Pure.
import { plain } from '../i18n/markdown.ts';
import type { Call } from './calls.ts';

/** `compact`: only summarises. `offer`: one request, in which the model may offer a skill. `automation`: a stored task. */
export type Errand = 'compact' | 'offer' | 'automation';

export const NOTHING_TO_REPORT = 'NOTHING_TO_REPORT';

export const UNATTENDED = `This is a run of an automation that the owner set up, and nobody is watching. Only your last \
reply is sent to them. If there is nothing that they asked to hear of, reply with exactly ${NOTHING_TO_REPORT}.`;

export const OFFER = `That task took several tries. If what finally worked would help with similar tasks, and no skill has \
it yet, call save_skill once (through call_tool) with {name, description: when to use it, body: the steps and pitfalls}. \
Otherwise reply "no". The person sees no text of this reply. If a message follows, ignore all this.`;

/** Tools that an automation may not use, whatever its mode: it must not widen its own rights. */
export const NOT_UNATTENDED = ['update_session_settings', 'manage_schedule', 'manage_agent', 'request_access'];

/** Nor may a child session, which also leaves the plan to its parent. */
export const NOT_FOR_CHILDREN = [...NOT_UNATTENDED, 'propose_plan', 'update_plan'];

export function wasHardWon(calls: Pick<Call, 'state' | 'tool'>[]): boolean {
  const failures = calls.filter(({ state }) => state === 'failed').length;
  return calls.length >= 8 && failures >= 2 && !calls.some(({ tool }) => tool === 'save_skill');
}

/** What the chat gets of a reply. Nothing, as an empty string. */
export function spoken(turn: { errand: Errand | null; title: string }, text: string, isFinal: boolean): string {
  if (!turn.errand) return text;
  // Only by itself: a report that merely mentions the word is still a report.
  const isSilence = text.replace(/[\s*`.。]/g, '') === NOTHING_TO_REPORT;
  return turn.errand === 'automation' && isFinal && text && !isSilence ? `⏰ **${plain(turn.title)}**\n\n${text}` : '';
}

// Turns that the gateway begins for its own ends, and how much of each the chat gets to see. Pure.
import { plain } from '../../i18n/markdown.ts';

/**
 * `compact`: only summarises. `automation`: a stored task. The rest run in child sessions: a `subtask` works for a
 * call; an `offer` of a skill and an `aside` (/btw) are forks, one request from the parent's context; a `visit` is
 * one call by another program, with no model.
 */
export type TurnKind = 'compact' | 'automation' | 'subtask' | 'offer' | 'aside' | 'visit';

type Having = { errand: TurnKind | null };

interface TurnPolicy {
  typing: boolean;
  /** Its reply streams, and its calls are shown. */
  live: boolean;
  /** After a failure it waits for a person, where the others end. */
  pauses: boolean;
  /** The chat is told why it failed. */
  explains: boolean;
  /** Its end is a task's end, for notices and hooks. */
  reported: boolean;
}

// biome-ignore format: a table
const MANNERS: Record<TurnKind | 'none', TurnPolicy> = {
  none:       { typing: true,  live: true,  pauses: true,  explains: true,  reported: true },
  compact:    { typing: true,  live: false, pauses: true,  explains: true,  reported: false },
  automation: { typing: false, live: false, pauses: false, explains: true,  reported: true },
  subtask:    { typing: true,  live: false, pauses: false, explains: false, reported: false },
  offer:      { typing: false, live: false, pauses: false, explains: false, reported: false },
  aside:      { typing: true,  live: false, pauses: false, explains: true,  reported: false },
  visit:      { typing: false, live: false, pauses: false, explains: false, reported: false },
};

export function policyOf({ errand }: Having): TurnPolicy {
  return MANNERS[errand ?? 'none'];
}

export function isFork({ errand }: Having): boolean {
  return errand === 'offer' || errand === 'aside';
}

export function isChild(turn: Having): boolean {
  return turn.errand === 'subtask' || turn.errand === 'visit' || isFork(turn);
}

export const NOTHING_TO_REPORT = 'NOTHING_TO_REPORT';

export const UNATTENDED = `This is a run of an automation that the owner set up, and nobody is watching. Only your last \
reply is sent to them. If there is nothing that they asked to hear of, reply with exactly ${NOTHING_TO_REPORT}.`;

/** Tools that an automation may not use, whatever its mode: it must not widen its own rights. */
export const NOT_UNATTENDED = ['update_session_settings', 'manage_schedule', 'manage_agent', 'request_access'];

/** Nor may a child session, which also leaves the plan and any debate to its parent. */
export const NOT_FOR_CHILDREN = [...NOT_UNATTENDED, 'propose_plan', 'update_plan', 'brainstorm'];

/** Nor may a visitor use these, having no model of the gateway's behind it. */
export const NEED_A_MODEL = ['delegate', 'brainstorm'];

/** What the chat gets of a reply. Nothing, as an empty string. */
export function spoken(turn: Having & { title: string }, text: string, isFinal: boolean): string {
  if (!turn.errand) return text;
  if (turn.errand === 'aside') return text && `💬 **${plain(turn.title)}**\n\n${text}`;
  // Only by itself: a report that merely mentions the word is still a report.
  const isSilence = text.replace(/[\s*`.。]/g, '') === NOTHING_TO_REPORT;
  return turn.errand === 'automation' && isFinal && text && !isSilence ? `⏰ **${plain(turn.title)}**\n\n${text}` : '';
}

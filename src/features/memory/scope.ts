// Which memories a session may use. The tools, recall and /memory all get their scopes here.
import { contextRootOf } from '../../system/project.ts';
import type { CallContext } from '../../tools/contract.ts';

// A scope is one of these two, or a project's folder.
export const PERSONAL = '';
/** With a session's id after it, the scope of that session's notes. */
export const SESSION_PREFIX = 'session:';

export const NONE_FOR_GUESTS = 'A guest has spoken in this session, so it has no memory.';

type ScopeContext = Pick<CallContext, 'audience' | 'cwd' | 'sessionId'>;

/** Pass the id of the root session, so that its subtasks share its notes. */
export const sessionScope = (sessionId: number): string => `${SESSION_PREFIX}${sessionId}`;

export function scopesAt({ audience, cwd, sessionId }: ScopeContext): string[] {
  if (audience === 'guest') return [];
  return audience === 'private' ? [PERSONAL, sessionScope(sessionId), contextRootOf(cwd)] : [contextRootOf(cwd)];
}

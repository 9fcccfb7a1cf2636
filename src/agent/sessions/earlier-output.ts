import { dirname, join } from 'node:path';
import { isWithin, realPath } from '../../system/paths.ts';
import { codeOfFolder } from '../../system/project.ts';
import type { CallContext } from '../../tools/contract.ts';
import type { Sessions } from './sessions.ts';

/** Whether a real path is in some session's `output/`, and it is an owner who asks for it in private. */
export function isOwnOutput(sessions: Sessions, path: string, { audience, external, sessionId }: CallContext): boolean {
  if (audience !== 'private' || external || sessions.byId(sessionId).permissions) return false;
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    const session = sessions.byCode(codeOfFolder(folder) ?? '');
    if (session && isWithin(path, join(realPath(session.folder, '/'), 'output'))) return true;
  }
  return false;
}

// The tools that act on the agent's own sessions.

import type { Tool } from '../../tools/contract.ts';
import type { AgentParts } from '../assemble.ts';
import { brainstorm } from './brainstorm.ts';
import { delegate } from './delegate.ts';
import { openProject } from './open-project.ts';
import { proposePlan } from './propose-plan.ts';
import { recallPicture } from './recall-picture.ts';
import { requestAccess } from './request-access.ts';
import { searchSessions } from './search-sessions.ts';
import { showSecretFile } from './show-secret-file.ts';
import { updateSessionSettings } from './update-session-settings.ts';

export function sessionTools(parts: AgentParts): Tool[] {
  const { sessions, settings, projects, models, children, agents, trust } = parts;
  return [
    updateSessionSettings(sessions, settings, models),
    openProject(sessions, projects),
    requestAccess(sessions),
    showSecretFile({ sessions, settings, trust }),
    proposePlan(sessions),
    delegate(children, agents),
    brainstorm(children),
    searchSessions(parts),
    recallPicture(parts),
  ];
}

// The rights that a task will run with, which are never more than those of the session that sets it up.

import type { AutomationPermissions, Session } from '../../agent/sessions/session.ts';
import { maxMode, modeWithin } from '../../approval/compare-rights.ts';
import type { Core } from '../../gateway/core.ts';
import { sitesNamedIn } from '../../sandbox/site.ts';
import { expandHome, isFolder, realPath } from '../../system/paths.ts';
import { projectOf } from '../../system/project.ts';

interface PermissionsInput {
  commands?: string[];
  folders?: (string | { path: string; read_only?: boolean })[];
  mode?: AutomationPermissions['mode'];
  agent?: string;
  full_access?: boolean;
}

type Dependencies = Pick<Core, 'config' | 'settings' | 'agents' | 'gate' | 'trust'>;

export class PermissionBuilder {
  constructor(private readonly deps: Dependencies) {}

  /** Throws an error for the model if the session cannot grant what is asked. */
  build(
    { commands = [], folders = [], mode = 'ask', agent, full_access }: PermissionsInput,
    session: Session,
    cwd: string,
  ): AutomationPermissions {
    const scope = folders
      .map((folder) => (typeof folder === 'string' ? { path: folder } : folder))
      .map(({ path, read_only = false }) => ({ path: this.#resolveFolder(path, cwd), readOnly: read_only }));
    const workspace = scope.find(({ readOnly }) => !readOnly);
    const permissions = {
      mode,
      agent: agent || this.deps.settings.agentName(session),
      workspace: workspace?.path,
      folders: scope.filter((folder) => folder !== workspace),
      commands: [...new Set(commands)],
    };
    this.assertWithin(permissions, session);
    const access = this.#accessFor(permissions, session, full_access === true);
    if (access !== 'sandbox') return access ? { ...permissions, access } : permissions;
    const granted = permissions.workspace ? this.deps.trust.grants(projectOf(permissions.workspace), 'site') : [];
    return { ...permissions, access, sites: [...new Set([...granted, ...commands.flatMap(sitesNamedIn)])] };
  }

  assertWithin({ mode, agent }: AutomationPermissions, session: Session): void {
    const { agents, settings, config } = this.deps;
    const rules = config().approval;
    const { tools, mode: sessionMode } = settings.rights(session);
    if (!modeWithin(mode, sessionMode, rules)) {
      const highest = maxMode(sessionMode, rules);
      throw new Error(`The mode ${mode} is more than this session has. Use ${highest}, and name the exact commands.`);
    }
    if (agent !== undefined && !agents.get(agent)) {
      throw new Error(`There is no agent "${agent}". There are: ${[...agents.all().keys()].join(', ')}.`);
    }
    if ((tools?.allow || tools?.deny.length) && agent !== settings.agentName(session)) {
      throw new Error("This session's agent has limited tools, so a task must run as the same agent.");
    }
  }

  /** A trusted project's files change with no card, so a task must not run them with full access unless its card says so. */
  #accessFor(
    { workspace, folders, commands }: AutomationPermissions,
    session: Session,
    isAskedFor: boolean,
  ): AutomationPermissions['access'] {
    const { settings, gate, trust } = this.deps;
    const rights = settings.rights(session);
    const places = [rights.cwd, workspace ?? [], ...folders.map(({ path }) => path)].flat();
    if (!places.some((path) => trust.has(projectOf(path)))) return undefined;
    const cwd = workspace ?? rights.folder;
    const scope = [{ path: cwd, readOnly: false }, ...folders];
    const sandboxed = { ...rights, cwd, scope, containment: { project: cwd, trusted: false } };
    const needsMore = (command: string): boolean =>
      gate.judge('run_bash', [{ kind: 'shell', command, cwd }], sandboxed).placement?.kind === 'full-access';
    return isAskedFor || gate.projects.whyUntrustable(cwd) || commands.some(needsMore) ? 'full' : 'sandbox';
  }

  #resolveFolder(typed: string, cwd: string): string {
    const path = realPath(expandHome(typed), cwd);
    if (this.deps.gate.isProtected(path)) throw new Error(`${path} is protected, and cannot be opened to a task.`);
    if (!isFolder(path)) throw new Error(`There is no folder at ${path}. Check the path.`);
    return path;
  }
}

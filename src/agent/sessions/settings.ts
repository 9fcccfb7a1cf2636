// What applies to a session: its own choices, else its channel's defaults, else its agent's, else the config's.

import type { Rights } from '../../approval/gate.ts';
import type { TrustedProjects } from '../../approval/trust.ts';
import {
  type AgentConfig,
  type Config,
  type Defaults,
  type Mode,
  sectionOf,
  type ThinkingLevel,
} from '../../config/schema.ts';
import { expandHome, isWithin, realPath } from '../../system/paths.ts';
import { projectOf, sessionsFolder } from '../../system/project.ts';
import type { Audience } from '../../tools/contract.ts';
import type { Agents } from '../agents.ts';
import type { Toolbox } from '../calls/toolbox.ts';
import { BUILT_IN_ENGINE } from '../engines.ts';
import type { ModelInfo, Models } from '../models/models.ts';
import { SYSTEM_PROMPT } from '../requests/prompt.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';

/** Replaces a deleted agent, so that its sessions gain no rights from the deletion. */
const GONE: AgentConfig = { mode: 'ask', tools: { allow: [], deny: [] } };

export function audienceOf({ guest }: Pick<Rights, 'guest'>, direct: boolean): Audience {
  return guest !== undefined ? 'guest' : direct ? 'private' : 'group';
}

export class Settings {
  constructor(
    private readonly config: () => Config,
    private readonly models: Models,
    private readonly sessions: Sessions,
    private readonly agents: Agents,
    private readonly toolbox: Toolbox,
    private readonly trust: TrustedProjects,
  ) {}

  /** A full id, or the name as written if no configured provider has such a model. */
  model(session: Session): string {
    const name = this.#setting(session, 'model');
    if (name === undefined) return this.models.fallback().id;
    const found = this.models.resolve(name);
    return 'model' in found ? found.model.id : name;
  }

  /** Null for the built-in one. A guest never gets another, since it could read what the gate would keep from them. */
  engine(session: Session): string | null {
    const name = this.#setting(session, 'engine') ?? BUILT_IN_ENGINE;
    return name === BUILT_IN_ENGINE || this.rights(session).guest !== undefined ? null : name;
  }

  /** What a new turn of the session runs on. */
  runsOn(session: Session): { model: string; engine: string | null } {
    return { model: this.model(session), engine: this.engine(session) };
  }

  fallbackModel(session: Session): ModelInfo | undefined {
    const name = this.#setting(session, 'fallbackModel');
    const found = name === undefined ? undefined : this.models.resolve(name);
    return found && 'model' in found ? found.model : undefined;
  }

  thinking(session: Session): ThinkingLevel {
    return this.chosenThinking(session) ?? 'medium';
  }

  /** Nothing if nobody has set it. */
  chosenThinking(session: Session): ThinkingLevel | undefined {
    return this.#setting(session, 'thinking');
  }

  mode(session: Session): Mode {
    return this.#setting(session, 'mode') ?? 'ask';
  }

  persona(session: Session): string | undefined {
    return this.#agent(session)?.persona;
  }

  systemPrompt(session: Session): string {
    const persona = this.persona(session);
    return persona ? `${SYSTEM_PROMPT}\n\nYour role, as the owner set it\n${persona}` : SYSTEM_PROMPT;
  }

  /** The name of the agent that answers in it, if any does. */
  agentName({ address, permissions, agent, parentId }: Session): string | undefined {
    if (parentId !== undefined) return agent ?? this.agentName(this.sessions.byId(parentId));
    return permissions ? permissions.agent : (agent ?? sectionOf(this.config(), address.channel)?.agent);
  }

  rights(session: Session): Rights {
    return session.parentId === undefined ? this.#ownRights(session) : this.#childRights(session, session.parentId);
  }

  /** The parent's current rights, limited further by the child's own agent. */
  #childRights(child: Session, parentId: number): Rights {
    const parents = this.rights(this.sessions.byId(parentId));
    const own = child.agent === undefined ? undefined : this.#agent(child);
    const tools = { allow: own?.tools.allow, deny: [...(own?.tools.deny ?? []), ...this.toolbox.barredFrom('child')] };
    const limits = [...(parents.limits ?? []), { tools, ...(own?.mode && { mode: own.mode }) }];
    return { ...parents, planning: parents.planning || child.ways.planning, limits };
  }

  #ownRights(session: Session): Rights {
    const { id: sessionId, guest, permissions } = session;
    const folder = realPath(session.folder, '/');
    const own = { path: folder, readOnly: false };
    const { planning } = session.ways;
    const lists = this.#agent(session)?.tools;
    // Plan mode can only be left with this tool, so every agent has it.
    const listed = planning && lists?.allow ? { ...lists, allow: [...lists.allow, 'propose_plan'] } : lists;
    const tools = permissions
      ? { allow: listed?.allow, deny: [...(listed?.deny ?? []), ...this.toolbox.barredFrom('automation')] }
      : listed;
    const rights = {
      sessionId,
      mode: this.mode(session),
      tools,
      planning,
      folder,
      exactCommands: permissions?.commands,
    };
    if (guest !== undefined) return { ...rights, guest, cwd: folder, scope: [own] };

    const real = (path: string): string => realPath(expandHome(path), '/');
    const workspace = permissions ? session.chosen.workspace : this.#setting(session, 'workspace');
    const cwd = workspace ? real(workspace) : folder;
    const notes = permissions ? undefined : this.config().notes.folder;
    const mayTrust =
      !permissions && (rights.mode === 'custom' ? this.config().approval.base : rights.mode) !== 'full-auto';
    const project = projectOf(cwd);
    // `sessions.folder` may have been moved into it since, and no checkpoint covers other sessions' folders.
    const trusted = mayTrust && this.trust.has(project) && !isWithin(real(sessionsFolder(this.config())), project);
    // An automation's sandbox is no wider than the folder that its card showed.
    const containment = trusted
      ? { project, trusted }
      : permissions?.access === 'sandbox'
        ? { project: cwd, trusted, sites: permissions.sites }
        : undefined;
    const writable = new Set([cwd, folder, containment?.project ?? cwd, ...(notes ? [real(notes)] : [])]);
    const scope = [...[...writable].map((path) => ({ path, readOnly: false })), ...this.sessions.folders(sessionId)];
    return { ...rights, cwd, scope, mayTrust, containment };
  }

  #setting<Key extends keyof Defaults>(session: Session, key: Key): Defaults[Key] {
    const config = this.config();
    const agent: Defaults | undefined = this.#agent(session);
    return (
      session.chosen[key] ??
      sectionOf(config, session.address.channel)?.defaults[key] ??
      agent?.[key] ??
      config.defaults[key]
    );
  }

  #agent(session: Session): AgentConfig | undefined {
    const name = this.agentName(session);
    return name === undefined ? undefined : (this.agents.get(name) ?? GONE);
  }
}

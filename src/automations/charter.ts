// The rights that a task will run with, which are never more than those of the session that sets it up.
import type { Charter, Session } from '../agent/sessions.ts';
import type { Settings } from '../agent/settings.ts';
import { type Config, channelsOf } from '../config/schema.ts';
import { expandHome, isFolder, realPath } from '../system/paths.ts';

/** The least first. */
export const CHARTER_MODES = ['ask', 'auto-edit', 'full-auto'] as const;

interface Asked {
  commands?: string[];
  folders?: (string | { path: string; read_only?: boolean })[];
  mode?: Charter['mode'];
  agent?: string;
}

interface Dependencies {
  config(): Config;
  settings(): Pick<Settings, 'mode' | 'rights'>;
  isProtected(path: string): boolean;
}

export class Charters {
  constructor(private readonly deps: Dependencies) {}

  /** Throws, for the model, if it cannot be granted. */
  draw({ commands = [], folders = [], mode = 'ask', agent }: Asked, session: Session, cwd: string): Charter {
    const scope = folders
      .map((folder) => (typeof folder === 'string' ? { path: folder } : folder))
      .map(({ path, read_only = false }) => ({ path: this.#folder(path, cwd), readOnly: read_only }));
    const workspace = scope.find(({ readOnly }) => !readOnly);
    const charter = {
      mode,
      agent: agent || this.#agentOf(session),
      workspace: workspace?.path,
      folders: scope.filter((folder) => folder !== workspace),
      commands: [...new Set(commands)],
    };
    this.expectWithin(charter, session);
    return charter;
  }

  expectWithin({ mode, agent }: Charter, session: Session): void {
    const { agents } = this.deps.config();
    const most = this.#mostMode(session);
    if (CHARTER_MODES.indexOf(mode) > CHARTER_MODES.indexOf(most)) {
      throw new Error(`The mode ${mode} is more than this session has. Use ${most}, and name the exact commands.`);
    }
    if (agent !== undefined && !Object.hasOwn(agents, agent)) {
      throw new Error(`There is no agent "${agent}". Configured: ${Object.keys(agents).join(', ') || 'none'}.`);
    }
    const { tools } = this.deps.settings().rights(session);
    if ((tools?.allow || tools?.deny.length) && agent !== this.#agentOf(session)) {
      throw new Error("This session's agent has limited tools, so a task must run as the same agent.");
    }
  }

  #mostMode(session: Session): Charter['mode'] {
    const mode = this.deps.settings().mode(session);
    const { base, ask } = this.deps.config().approval;
    // `ask` rules hold only in custom mode, so a run in its base mode would slip past them.
    return mode !== 'custom' ? mode : ask.length > 0 ? 'ask' : base;
  }

  #agentOf({ address }: Session): string | undefined {
    return channelsOf(this.deps.config())[address.channel]?.agent;
  }

  #folder(typed: string, cwd: string): string {
    const path = realPath(expandHome(typed), cwd);
    if (this.deps.isProtected(path)) throw new Error(`${path} is protected, and cannot be opened to a task.`);
    if (!isFolder(path)) throw new Error(`There is no folder at ${path}. Check the path.`);
    return path;
  }
}

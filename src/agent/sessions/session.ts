// What a session is.
import type { ScopeFolder } from '../../approval/risks.ts';
import type { Address } from '../../channels/contract.ts';
import type { Defaults, Mode } from '../../config/schema.ts';

/** Exactly the rights that an automation's card showed. A session that has these inherits no others. */
export interface AutomationPermissions {
  mode: Exclude<Mode, 'custom'>;
  agent?: string;
  /** A real path. Without it, the run's own folder. */
  workspace?: string;
  folders: ScopeFolder[];
  /** Command lines that run unasked, each only exactly as written. */
  commands: string[];
  /** Set if it was made in a trusted project: whether its commands run in the sandbox, or with full access. */
  access?: 'sandbox' | 'full';
  /** The hosts that its sandboxed commands reach unasked. */
  sites?: string[];
}

/** How a session works, beside its settings. None of it carries over to the next. */
export interface Ways {
  /** It may only read until a plan is approved. */
  planning?: boolean;
  /** A command that must pass before a turn may end. */
  verify?: string;
  /** The agents that it leads. */
  team?: string[];
}

export interface Session {
  id: number;
  code: string;
  /** Where it was last spoken to. */
  address: Address;
  title?: string;
  folder: string;
  /** What has been set for this session. The rest follows the config. */
  chosen: Defaults;
  /** The name of the guest who last spoke in it. Once set, the session has a guest's rights for good. */
  guest?: string;
  /** Set on an automation's run. */
  permissions?: AutomationPermissions;
  /** Chosen for it, in place of its channel's. */
  agent?: string;
  ways: Ways;
  /** Set on a child session, which no chat can be switched to. */
  parentId?: number;
  usd: number;
  activeAt: number;
}

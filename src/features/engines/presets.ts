// What each known engine needs so that it asks, and runs nothing that a folder brings with it. Each setting here answers
// something that the pinned version was seen to do.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ancestors } from '../../approval/shell/disk.ts';
import type { ENGINE_PACKAGES } from '../../config/schema/engines.ts';
import { packagePath } from '../../system/package.ts';
import { holdsHome } from '../../system/project.ts';
import { OWN_MODE } from './acp/remote-session.ts';
import { OWN_SERVER } from './matching.ts';

export type KnownName = keyof typeof ENGINE_PACKAGES;

export interface OwnServer {
  url: string;
  authorization: string;
}

export interface Preset {
  /** The program in its package, with its arguments. */
  program: [string, ...string[]];
  /** `server` is Nodgate's MCP server, if it is given one. */
  env(cwd: string, server?: OwnServer): Record<string, string>;
  readsUnasked: boolean;
  /** Settings that would let something run unasked, and that it cannot be told to ignore. They are hidden from it. */
  unsafeSettings?(cwd: string, env: NodeJS.ProcessEnv): string[];
  /** It runs commands with Nodgate's `run_bash`, since its own tool is turned off. */
  lacksShell?: true;
  /** Where it keeps its sign-in. */
  login: string[];
  /** The words that open one of its sessions at the desk, before the session's id. */
  desk: [string, ...string[]];
}

/** How long a call to Nodgate's MCP server may take. It can wait for a card. */
const MCP_TIMEOUT_MS = 24 * 3_600_000;

/**
 * For Claude's adapter, on every new and resumed session. Other agents ignore it. A folder's settings are left out whole:
 * beside hooks, they can name a key helper, a shell prefix and another address for the model.
 */
export const SESSION_META = {
  claudeCode: {
    options: {
      settingSources: ['user'],
      strictMcpConfig: true,
      allowDangerouslySkipPermissions: false,
      settings: { permissions: { ask: ['*'] }, disableAllHooks: true, disableSkillShellExecution: true },
    },
  },
};

const OPENCODE_SETTINGS = {
  // An agent's permissions outrank the owner's general ones, and no other settings name this agent.
  default_agent: OWN_MODE,
  agent: {
    [OWN_MODE]: {
      mode: 'primary',
      permission: {
        '*': 'ask',
        // The call itself asks next, and names its path.
        ...{ external_directory: 'allow', todowrite: 'allow', skill: 'allow' },
        // A line with no program in it, such as `> file`, runs unasked. A subagent's requests never arrive.
        ...{ bash: 'deny', task: 'deny', question: 'deny' },
      },
    },
  },
  // Both run the project's own programs after an edit.
  formatter: false,
  lsp: false,
  experimental: { mcp_timeout: MCP_TIMEOUT_MS },
};

export const PRESETS: Record<KnownName, Preset> = {
  claude: {
    program: ['claude-agent-acp'],
    env: () => ({
      // Otherwise a `cd` lasts, and the next command would be judged for the wrong folder.
      CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
      // Otherwise an `@path` in a prompt, also in a forwarded text, reads that file unasked.
      CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    readsUnasked: false,
    login: ['~/.claude/.credentials.json'],
    desk: ['claude', '--resume'],
  },
  codex: {
    program: ['codex-acp'],
    // It runs what the `.codex` of a trusted folder holds, up to the repository's root. The adapter trusts any folder by default.
    env: (cwd, server) => ({
      INITIAL_AGENT_MODE: 'read-only',
      CODEX_CONFIG: JSON.stringify({
        projects: Object.fromEntries(ancestors(cwd).map((folder) => [folder, { trust_level: 'untrusted' }])),
        // The owner's `nodgate hook` would raise a second card, and any other hook could answer in place of the gate.
        features: { hooks: false },
        // Given through the protocol, the server would have five minutes for a call.
        mcp_servers: server && {
          [OWN_SERVER]: {
            url: server.url,
            http_headers: { Authorization: server.authorization },
            tool_timeout_sec: MCP_TIMEOUT_MS / 1000,
          },
        },
      }),
    }),
    readsUnasked: true,
    // A command that one of these allows runs unasked, and outside its sandbox.
    unsafeSettings: (_cwd, env) => [join(env.CODEX_HOME ?? join(homedir(), '.codex'), 'rules')],
    login: ['~/.codex/auth.json', '~/.codex/.env'],
    desk: ['codex', 'resume'],
  },
  gemini: {
    program: ['gemini', '--acp', '--admin-policy', packagePath('config/gemini-policy.toml')],
    // In a trusted folder it runs that folder's commands. In any other it connects to no MCP server, not even Nodgate's.
    env: () => ({ GEMINI_CLI_TRUST_WORKSPACE: 'false' }),
    readsUnasked: true,
    login: ['~/.gemini'],
    desk: ['gemini', '--resume'],
  },
  opencode: {
    program: ['opencode', 'acp'],
    env: () => ({
      OPENCODE_CONFIG_CONTENT: JSON.stringify(OPENCODE_SETTINGS),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
    }),
    readsUnasked: false,
    // It loads the plugins that these hold or name, although project settings are turned off.
    unsafeSettings: (cwd) =>
      ancestors(cwd)
        .filter((folder) => !holdsHome(folder))
        .flatMap((folder) => ['.opencode', 'opencode.json', 'opencode.jsonc'].map((name) => join(folder, name))),
    lacksShell: true,
    login: ['~/.local/share/opencode/auth.json'],
    desk: ['opencode', '--session'],
  },
};

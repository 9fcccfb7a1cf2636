// What is known about each engine: how it is started, and how it is made to ask.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { newerNodeAdvice } from '../../config/schema/addons.ts';
import { ENGINE_PACKAGES } from '../../config/schema/engines.ts';
import type { Config } from '../../config/schema.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { expandHome } from '../../system/paths.ts';

type KnownName = keyof typeof ENGINE_PACKAGES;

interface Preset {
  /** The program in its package, with its arguments. */
  program: [string, ...string[]];
  /** Variables that make it ask, and keep a folder's own hooks and servers from running. */
  env(cwd: string): Record<string, string>;
  readsUnasked: boolean;
  /** Where it keeps its sign-in. */
  login: string[];
  /** The words that open one of its sessions at the desk, before the session's id. */
  desk: [string, ...string[]];
}

const PRESETS: Record<KnownName, Preset> = {
  claude: {
    program: ['claude-agent-acp'],
    // Otherwise a `cd` lasts, and the next command would be judged for the wrong folder.
    env: () => ({ CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1', DISABLE_AUTOUPDATER: '1' }),
    readsUnasked: false,
    login: ['~/.claude/.credentials.json'],
    desk: ['claude', '--resume'],
  },
  codex: {
    program: ['codex-acp'],
    // The adapter trusts any folder that the settings do not mention, and would then run what its `.codex` holds.
    env: (cwd) => ({
      INITIAL_AGENT_MODE: 'read-only',
      CODEX_CONFIG: JSON.stringify({ projects: { [cwd]: { trust_level: 'untrusted' } } }),
    }),
    readsUnasked: true,
    login: ['~/.codex/auth.json'],
    desk: ['codex', 'resume'],
  },
  gemini: {
    program: ['gemini', '--acp'],
    env: () => ({}),
    readsUnasked: true,
    login: ['~/.gemini/oauth_creds.json'],
    desk: ['gemini', '--resume'],
  },
  opencode: {
    program: ['opencode', 'acp'],
    env: () => ({
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { '*': 'ask' } }),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    }),
    readsUnasked: false,
    login: ['~/.local/share/opencode/auth.json'],
    desk: ['opencode', '--session'],
  },
};

/** Makes Claude's adapter ask about every tool, and run none of a folder's hooks and servers. Other agents ignore it. */
export const SESSION_META = {
  claudeCode: { options: { strictMcpConfig: true, settings: { permissions: { ask: ['*'] }, disableAllHooks: true } } },
};

export interface Definition {
  name: string;
  label: string;
  /** Throws a `Problem` if it is not installed, or cannot run on this Node. */
  argv(): string[];
  env(cwd: string): Record<string, string>;
  /** The folder that `nodgate add` installs it in. */
  addon: string;
  readsUnasked: boolean;
  /** Nothing is known of it, so it may also change files unasked. */
  writesUnasked: boolean;
  login: string[];
  desk: Preset['desk'] | undefined;
}

function isKnown(name: string): name is KnownName {
  return Object.hasOwn(PRESETS, name);
}

export function engineNames({ engines }: Config): string[] {
  return [...new Set([...Object.keys(PRESETS), ...Object.keys(engines)])];
}

function installed(name: KnownName, addon: string, node: string | undefined, args: string[] | undefined): string[] {
  const { label, node: neededNode } = ENGINE_PACKAGES[name];
  const [program, ...usual] = PRESETS[name].program;
  const link = join(addon, 'node_modules', '.bin', program);
  if (!existsSync(link)) {
    throw new Problem(
      t(
        `${label} is not installed for Nodgate. At the computer, run: nodgate add ${name}`,
        `尚未为 Nodgate 安装 ${label}。请在电脑上运行：nodgate add ${name}`,
      ),
    );
  }
  const advice = node === undefined && newerNodeAdvice(name);
  if (advice) throw new Problem(advice);
  return [...(neededNode > 0 ? [node ?? process.execPath] : []), realpathSync(link), ...(args ?? usual)];
}

/** An unknown name gets a definition too, whose `argv` says what is wrong. */
export function definitionOf(name: string, config: Config, home: string): Definition {
  const own = Object.hasOwn(config.engines, name) ? config.engines[name] : undefined;
  const preset = isKnown(name) ? PRESETS[name] : undefined;
  const addon = join(home, 'addons', name);
  const argv = (): string[] => {
    if (own?.command) return [own.command, ...(own.args ?? [])];
    if (isKnown(name)) return installed(name, addon, own?.node, own?.args);
    throw new Problem(
      t(
        `There is no engine "${name}". /engine lists them. To add one, set engines.${name}.command in config.json.`,
        `没有名为“${name}”的引擎。可用 /engine 查看；要添加它，请在 config.json 中设置 engines.${name}.command。`,
      ),
    );
  };
  return {
    ...{ name, addon, desk: preset?.desk },
    label: isKnown(name) ? ENGINE_PACKAGES[name].label : name,
    argv: () => argv().map((word) => expandHome(word)),
    env: (cwd) => ({ ...preset?.env(cwd), ...own?.env }),
    readsUnasked: own?.asksFirst === undefined ? (preset?.readsUnasked ?? true) : !own.asksFirst,
    writesUnasked: !preset && !own?.asksFirst,
    login: [...(preset?.login ?? []), ...(own?.login ?? [])].map((path) => expandHome(path)),
  };
}

// The real paths on this machine that the policy treats specially.

import { delimiter, isAbsolute, resolve, sep } from 'node:path';
import { packagePath } from '../system/package.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { pathTrie, type ResolvedPath, resolveTrie, type TrieNode } from './path-trie.ts';

/** Relative to the user's home. */
const CREDENTIALS = pathTrie([
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.password-store', '.vault-token'],
  ...['.aws', '.azure', '.aliyun', '.config/gcloud', '.kube', '.docker/config.json', '.config/rclone', '.config/gh'],
  ...['.npmrc', '.pypirc', '.cargo/credentials.toml', '.pgpass', '.my.cnf'],
  ...['.claude/.credentials.json', '.codex/auth.json', '.gemini/oauth_creds.json', '.local/share/opencode/auth.json'],
  ...['.local/share/keyrings', 'Library/Keychains'],
]);
const SYSTEM_CREDENTIALS = pathTrie(['/etc/shadow', '/etc/gshadow', '/etc/ssl/private']);

/** Files that a shell, the desktop, git or a later session runs automatically. Relative to the user's home. */
const START_UP = pathTrie([
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.config/fish'],
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout', '.xprofile', '.gitconfig', '.config/git'],
  ...['.config/autostart', '.config/systemd', '.config/environment.d', 'Library/LaunchAgents'],
  'Nodgate/Skills',
]);
const SYSTEM_START_UP = ['/etc', '/var/spool/cron', '/Library/LaunchAgents', '/Library/LaunchDaemons'];

const SETTINGS = pathTrie(['config.json', '.env']);
const OWN_CODE = packagePath();

/** The PATH and the config seldom change between two decisions. */
let cached: { key: string; trie: TrieNode[] } | undefined;

export interface SpecialPaths {
  /** The gateway's home, and wherever its files really are. */
  gateway: string[];
  credentials: ResolvedPath[];
  /** Paths whose content can run automatically later. They are resolved on demand, since only writes need them. */
  runsLater(): ResolvedPath[];
}

/** Resolves the paths again on each call, because a symbolic link can be created at any time. */
export function findSpecialPaths(machine: {
  /** A real path. */
  gatewayHome: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
  /** Paths in the config whose content runs automatically. */
  configured: string[];
}): SpecialPaths {
  const { gatewayHome, env, configured } = machine;
  const home = { path: realPath(machine.userHome, sep), exists: true };
  let runsLater: ResolvedPath[] | undefined;
  return {
    // Its settings may be links into a folder of dotfiles.
    gateway: [gatewayHome, ...resolveTrie(SETTINGS, { path: gatewayHome, exists: true }).map(({ path }) => path)],
    credentials: [...resolveTrie(CREDENTIALS, home), ...resolveTrie(SYSTEM_CREDENTIALS)],
    runsLater: () => (runsLater ??= [...resolveTrie(START_UP, home), ...resolveTrie(programPaths(env, configured))]),
  };
}

function programPaths(env: NodeJS.ProcessEnv, configured: string[]): TrieNode[] {
  // A program put on the PATH could replace `ls`, which runs without approval.
  const onPath = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const paths = [...SYSTEM_START_UP, ...onPath, ...configured, OWN_CODE];
  const key = paths.join('\0');
  if (cached?.key !== key) cached = { key, trie: pathTrie(paths.map((path) => resolve(path))) };
  return cached.trie;
}

/** Like `isWithin`, but case-insensitive, as macOS and Windows disks are. Use it to protect, never to allow. */
export function isWithinAnyCase(path: string, folder: string): boolean {
  return isWithin(path.toLowerCase(), folder.toLowerCase());
}

/** A process's environment and memory hold the secrets that the gateway keeps from commands. */
const PROCESS_SECRETS = /^\/proc\/[^/]+\/(task\/[^/]+\/)?(environ|mem)$/;

export function isCredential(path: string, specialPaths: SpecialPaths): boolean {
  return PROCESS_SECRETS.test(path) || specialPaths.credentials.some((special) => isWithinAnyCase(path, special.path));
}

export function isGatewayPath(path: string, specialPaths: SpecialPaths): boolean {
  return specialPaths.gateway.some((special) => isWithinAnyCase(path, special));
}

/** What listings and searches skip. */
export function isHidden(path: string, specialPaths: SpecialPaths): boolean {
  return isGatewayPath(path, specialPaths) || isCredential(path, specialPaths);
}

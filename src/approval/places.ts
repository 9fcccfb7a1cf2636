// The places on this machine that the policy treats specially, by their real paths.

import { delimiter, isAbsolute, resolve, sep } from 'node:path';
import { packagePath } from '../system/package.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { locate, type Place, type Route, routesTo } from './locate.ts';

/** Relative to the user's home. */
const CREDENTIALS = routesTo([
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.password-store', '.vault-token'],
  ...['.aws', '.azure', '.aliyun', '.config/gcloud', '.kube', '.docker/config.json', '.config/rclone', '.config/gh'],
  ...['.npmrc', '.pypirc', '.cargo/credentials.toml', '.pgpass', '.my.cnf'],
  ...['.claude/.credentials.json', '.codex/auth.json', '.local/share/keyrings', 'Library/Keychains'],
]);
const SYSTEM_CREDENTIALS = routesTo(['/etc/shadow', '/etc/gshadow', '/etc/ssl/private']);

/** What a shell, the desktop, git or a later session runs without being asked. Relative to the user's home. */
const START_UP = routesTo([
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.config/fish'],
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout', '.xprofile', '.gitconfig', '.config/git'],
  ...['.config/autostart', '.config/systemd', '.config/environment.d', 'Library/LaunchAgents'],
  'Nodgate/Skills',
]);
const SYSTEM_START_UP = ['/etc', '/var/spool/cron', '/Library/LaunchAgents', '/Library/LaunchDaemons'];

const SETTINGS = routesTo(['config.json', '.env']);
const OWN_CODE = packagePath();

/** The PATH and the config seldom change between two decisions. */
let latest: { key: string; routes: Route[] } | undefined;

export interface Places {
  /** The gateway's home, and wherever its files really are. */
  gateway: string[];
  credentials: Place[];
  /** Looked up only for a write. */
  runsLater(): Place[];
}

/** Looks afresh each time, since a link can be made at any moment. */
export function placesOn(machine: {
  /** A real path. */
  gatewayHome: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
  /** What the config names that runs by itself. */
  configured: string[];
}): Places {
  const { gatewayHome, env, configured } = machine;
  const home = { path: realPath(machine.userHome, sep), exists: true };
  let runsLater: Place[] | undefined;
  return {
    // Its settings may be links into a folder of dotfiles.
    gateway: [gatewayHome, ...locate(SETTINGS, { path: gatewayHome, exists: true }).map(({ path }) => path)],
    credentials: [...locate(CREDENTIALS, home), ...locate(SYSTEM_CREDENTIALS)],
    runsLater: () => (runsLater ??= [...locate(START_UP, home), ...locate(programRoutes(env, configured))]),
  };
}

function programRoutes(env: NodeJS.ProcessEnv, configured: string[]): Route[] {
  // Whatever is put on the PATH could stand in for `ls`, which runs unasked.
  const onPath = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const paths = [...SYSTEM_START_UP, ...onPath, ...configured, OWN_CODE];
  const key = paths.join('\0');
  if (latest?.key !== key) latest = { key, routes: routesTo(paths.map((path) => resolve(path))) };
  return latest.routes;
}

/** Like `isWithin`, but blind to letter case, as the disks of macOS and Windows are. For guarding, never for allowing. */
export function touches(path: string, folder: string): boolean {
  return isWithin(path.toLowerCase(), folder.toLowerCase());
}

/** A process's environment and memory hold the secrets that the gateway keeps from commands. */
const PROCESS_SECRETS = /^\/proc\/[^/]+\/(task\/[^/]+\/)?(environ|mem)$/;

export function isCredential(path: string, places: Places): boolean {
  return PROCESS_SECRETS.test(path) || places.credentials.some((place) => touches(path, place.path));
}

export function isGateways(path: string, places: Places): boolean {
  return places.gateway.some((place) => touches(path, place));
}

/** What listings and searches skip. */
export function isHidden(path: string, places: Places): boolean {
  return isGateways(path, places) || isCredential(path, places);
}

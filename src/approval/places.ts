// The places on this machine that the policy treats specially, by their real paths.

import { lstatSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, resolve, sep } from 'node:path';
import { packagePath } from '../system/package.ts';
import { isWithin, realPath } from '../system/paths.ts';

/** Relative to the user's home. */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.password-store', '.vault-token'],
  ...['.aws', '.azure', '.aliyun', '.config/gcloud', '.kube', '.docker/config.json', '.config/rclone', '.config/gh'],
  ...['.npmrc', '.pypirc', '.cargo/credentials.toml', '.pgpass', '.my.cnf'],
  ...['.claude/.credentials.json', '.codex/auth.json', '.local/share/keyrings', 'Library/Keychains'],
];
const SYSTEM_CREDENTIALS = ['/etc/shadow', '/etc/gshadow', '/etc/ssl/private'];

/** What a shell, the desktop, git or a later session runs without being asked. Relative to the user's home. */
const START_UP = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.config/fish'],
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout', '.xprofile', '.gitconfig', '.config/git'],
  ...['.config/autostart', '.config/systemd', '.config/environment.d', 'Library/LaunchAgents'],
  'Nodgate/Skills',
];
const SYSTEM_START_UP = ['/etc', '/var/spool/cron', '/Library/LaunchAgents', '/Library/LaunchDaemons'];

const SETTINGS = ['config.json', '.env'];
const OWN_CODE = packagePath();

export interface Place {
  path: string;
  exists: boolean;
}

export interface Places {
  /** The gateway's home, and wherever its files really are. */
  gateway: string[];
  credentials: Place[];
  /** Looked up only for a write. */
  runsLater(): Place[];
}

/** Looks afresh each time, since a link can be made at any moment. */
export function placesOn(machine: {
  gatewayHome: string;
  userHome: string;
  env: NodeJS.ProcessEnv;
  /** What the config names that runs by itself. */
  configured: string[];
}): Places {
  const home = realPath(machine.userHome, sep);
  const inHome = (names: string[]): string[] => names.map((name) => below(home, name));
  // Whatever is put on the PATH could stand in for `ls`, which runs unasked.
  const programs = (machine.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const locate = locator();
  return {
    // Its settings may be links into a folder of dotfiles.
    gateway: [machine.gatewayHome, ...SETTINGS.map((name) => locate(below(machine.gatewayHome, name)).path)],
    credentials: [...inHome(CREDENTIALS), ...SYSTEM_CREDENTIALS].map(locate),
    runsLater: () =>
      [
        ...inHome(START_UP),
        ...SYSTEM_START_UP,
        ...[...programs, ...machine.configured, OWN_CODE].map((path) => resolve(path)),
      ].map(locate),
  };
}

/** `join` without its normalising, which was a tenth of a decision. */
function below(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

/** Most of the places do not exist. Finding that out without an exception, and each folder once, keeps a decision fast. */
function locator(): (path: string) => Place {
  const known = new Map<string, Place>();
  const look = (path: string): Place => {
    if (dirname(path) === path) return { path, exists: true };
    const parent = locate(dirname(path));
    const entry = below(parent.path, basename(path));
    try {
      const stats = parent.exists ? lstatSync(entry, { throwIfNoEntry: false }) : undefined;
      return { path: stats?.isSymbolicLink() ? realPath(entry, sep) : entry, exists: stats !== undefined };
    } catch {
      // Out of our reach, and so out of a command's too.
      return { path: entry, exists: false };
    }
  };
  const locate = (path: string): Place => {
    const place = known.get(path) ?? look(path);
    known.set(path, place);
    return place;
  };
  return locate;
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

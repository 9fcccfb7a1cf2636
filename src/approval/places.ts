// The places on this machine that the policy treats specially, by their real paths.
import { lstatSync } from 'node:fs';
import { delimiter, isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isWithin, realPath } from '../system/paths.ts';

/** Relative to the user's home. */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.password-store', '.vault-token'],
  ...['.aws', '.azure', '.aliyun', '.config/gcloud', '.kube', '.docker/config.json', '.config/rclone', '.config/gh'],
  ...['.npmrc', '.pypirc', '.cargo/credentials.toml', '.pgpass', '.my.cnf'],
  ...['.claude/.credentials.json', '.codex/auth.json', '.local/share/keyrings', 'Library/Keychains'],
];
const SYSTEM_CREDENTIALS = ['/etc/shadow', '/etc/gshadow', '/etc/ssl/private'];

/** What a shell, the desktop or git runs without being asked. Relative to the user's home. */
const START_UP = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.config/fish'],
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout', '.xprofile', '.gitconfig', '.config/git'],
  ...['.config/autostart', '.config/systemd', '.config/environment.d', 'Library/LaunchAgents'],
];
const SYSTEM_START_UP = ['/etc', '/var/spool/cron', '/Library/LaunchAgents', '/Library/LaunchDaemons'];

const OWN_CODE = fileURLToPath(new URL('../..', import.meta.url));

export interface Place {
  path: string;
  exists: boolean;
}

export interface Places {
  gatewayHome: string;
  credentials: Place[];
  /** Looked up only for a write. */
  runsLater(): Place[];
}

/** Looks afresh each time, since a link can be made at any moment. */
export function placesOn(machine: { gatewayHome: string; userHome: string; env: NodeJS.ProcessEnv }): Places {
  const home = realPath(machine.userHome, sep);
  const inHome = (names: string[]): string[] => names.map((name) => join(home, name));
  // Whatever is put on the PATH could stand in for `ls`, which runs unasked.
  const programs = (machine.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return {
    gatewayHome: machine.gatewayHome,
    credentials: [...inHome(CREDENTIALS), ...SYSTEM_CREDENTIALS].map(located),
    runsLater: () => [...inHome(START_UP), ...SYSTEM_START_UP, ...programs, OWN_CODE].map(located),
  };
}

function located(path: string): Place {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return { path: realPath(path, sep), exists: true };
  } catch {
    // Out of our reach, and so out of a command's too.
  }
  return { path, exists: false };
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

/** What listings and searches skip. */
export function isHidden(path: string, places: Places): boolean {
  return touches(path, places.gatewayHome) || isCredential(path, places);
}

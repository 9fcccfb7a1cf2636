// Turns paths into layers, by looking at what is on the disk now.
import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { isFolder, isWithin, realPath } from '../paths.ts';
import type { Layer } from './policy.ts';

/** Programs, libraries, fonts and settings. Not /opt, /srv, /var or /run, where data and sockets live. */
export const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/etc/resolv.conf', '/etc/localtime'],
  ...['/sys/devices/system/cpu', '/var/cache/fontconfig', '/nix/store', '/home/linuxbrew/.linuxbrew/Cellar'],
  ...['/home/linuxbrew/.linuxbrew/opt', '/home/linuxbrew/.linuxbrew/lib'],
  ...['/opt/homebrew/Cellar', '/opt/homebrew/opt', '/opt/homebrew/lib', '/opt/homebrew/etc', '/opt/local/lib'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes', '/var/db/timezone', '/var/select'],
  ...['/Library/Fonts', '/Library/Frameworks', '/Library/Developer/CommandLineTools'],
];

/** Makes `path` readable by that very name: its real place, and each link on the way there. */
export function readable(path: string): Layer[] {
  if (!existsSync(path)) return [];
  const names = resolve(path).split(sep).filter(Boolean);
  let reached: string = sep;
  for (const [index, name] of names.entries()) {
    const entry = join(reached, name);
    if (lstatSync(entry).isSymbolicLink()) {
      const target = readlinkSync(entry);
      return [
        { access: 'link', path: entry, target },
        ...readable(resolve(reached, target, ...names.slice(index + 1))),
      ];
    }
    reached = entry;
  }
  return [{ access: 'read', path: reached }];
}

export function hidden(path: string): Layer[] {
  return existsSync(path) ? [{ access: 'none', path: realPath(path, sep), isFolder: isFolder(path) }] : [];
}

/** The system, without the user's home, should that lie in it. */
export function system(userHome: string): Layer[] {
  const layers = SYSTEM.flatMap(readable);
  const isPartOfIt = layers.some(({ path }) => isWithin(path, userHome));
  return [...layers, ...(isPartOfIt ? [] : hidden(userHome))];
}

/** What only root may read in /etc, such as host keys. A script started by root would own it. */
export function rootsSecrets(): string[] {
  return process.getuid?.() === 0 ? closedToOthers(realPath('/etc', sep)) : [];
}

function closedToOthers(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = join(folder, entry.name);
    const mode = lstatSync(path, { throwIfNoEntry: false })?.mode ?? 0;
    if (!(mode & 0o004)) return [path];
    return entry.isDirectory() ? closedToOthers(path) : [];
  });
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * Keeps the folders between `top` and `path` from being renamed. A rename would move `path` out of its layer for the
 * next run.
 */
export function pinned(path: string, top: string): Layer[] {
  const parent = dirname(path);
  return parent !== top && isWithin(parent, top) ? [...pinned(parent, top), { access: 'write', path: parent }] : [];
}

// A tool's settings file names the user's mirror, and may hold a login too. The sandbox gets a copy without the login.

import { closeSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { headTexts } from '../approval/secrets/detect.ts';
import { hasSecretSetting } from '../approval/secrets/values.ts';
import { attempt } from '../approval/shell/disk.ts';
import { isWithin, realPath } from '../system/paths.ts';
import { readable } from '../system/sandbox/layers.ts';
import type { Copy } from '../system/sandbox/policy.ts';
import { openFile, readStart } from '../tools/files/disk.ts';
import { nameFor, storageOf } from './storage.ts';

const MAX_BYTES = 256 * 1024;

/** Relative to the user's home. */
const USERS_SETTINGS = `.gitconfig .config/git/config .npmrc .yarnrc .config/pip/pip.conf .pip/pip.conf
  .config/uv/uv.toml .cargo/config.toml .config/go/env`.split(/\s+/);

const SECRET_LINE = /^[^=]*(_auth|token|passw|secret|extraheader|helper)|authorization:|[{,]\s*(token|password)\s*=/i;

export function withoutSecrets(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/]{0,2000}@/g, '')
    .split('\n')
    .filter((line) => /^\s*\[.*\]\s*$/.test(line) || !(SECRET_LINE.test(line) || hasSecretSetting(line)))
    .join('\n');
}

/** Shows `text` at `path`, without its secrets. The file is kept in `folder`. */
function copyOf(text: string | undefined, path: string, folder: string): Copy[] {
  if (text === undefined) return [];
  const cleaned = withoutSecrets(text);
  const source = join(folder, nameFor(cleaned));
  if (!existsSync(source)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(source, cleaned);
  }
  return [{ access: 'copy', path, source }];
}

/** Nothing if a link is on the way. */
function textAtRealPath(path: string): string | undefined {
  const fd = attempt(() => openFile(path));
  if (fd === undefined) return undefined;
  try {
    return readStart(fd, MAX_BYTES).toString();
  } finally {
    closeSync(fd);
  }
}

/** The copies of the user's settings files, and of `others`, which are real paths. `isVisible` says whether the sandbox shows a path anyway. */
export function settingsCopies(
  { project, userHome }: { project: string; userHome: string },
  others: string[],
  isVisible: (path: string) => boolean,
): Copy[] {
  const { caches, settings } = storageOf(project);
  // A link in the project may be a command's work, and lead anywhere.
  const leadsIntoProject = (path: string): boolean => readable(path).some((hop) => isWithin(hop.path, project));
  const textOf = (path: string): string | undefined =>
    leadsIntoProject(path) ? undefined : headTexts(path, MAX_BYTES)[0];
  // Nothing can be mounted on a link, and settings files are often links into a folder of dotfiles.
  const shownAt = (path: string): string => (isVisible(path) ? realPath(path, '/') : path);
  const users = USERS_SETTINGS.map((name) => join(userHome, name));
  const copies = [
    ...users.flatMap((path) => copyOf(textOf(path), shownAt(path), settings)),
    ...[...new Set(others)].flatMap((path) => copyOf(textAtRealPath(path), path, settings)),
  ];

  // No variable moves the store of pnpm 10 without a warning from npm. In a read-only folder no file can be added.
  const pnpm = join(userHome, '.config/pnpm/rc');
  if (!isVisible(pnpm) || existsSync(pnpm))
    copies.push(...copyOf(`${textOf(pnpm) ?? ''}\nstore-dir=${join(caches, 'pnpm')}\n`, shownAt(pnpm), settings));
  // Cargo looks above the project and in CARGO_HOME, which is the project's own.
  if (!isWithin(project, userHome))
    copies.push(...copyOf(textOf(join(userHome, '.cargo/config.toml')), '/.cargo/config.toml', settings));
  return copies;
}

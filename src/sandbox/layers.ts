// Turns what a project's command may and may not touch into the sandbox's layers.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { entryOf } from '../approval/shell/disk.ts';
import { isWithin } from '../system/paths.ts';
import { isRawPath } from '../system/raw-paths.ts';
import { hidden, pinned, readable, system } from '../system/sandbox/layers.ts';
import type { Copy, Layer } from '../system/sandbox/policy.ts';

/** Each is a mount, and bubblewrap's time grows with their square. Past this, whole folders become read-only. */
const MAX_READ_ONLY = 300;

/** Real paths, except for `toolchains`. */
export interface ProjectPaths {
  userHome: string;
  project: string;
  /** The project, unless the command only reads; its temporary folder; its caches. */
  writable: string[];
  /** The rest of the scope, and a worktree's git folders. */
  readable: string[];
  toolchains: string[];
  /** Inside what is writable. */
  readOnly: string[];
  hidden: string[];
  /** Writable folders that may not be renamed or replaced. */
  pinned?: string[];
  /** Of the user's settings files, and of those in the project. */
  copies: Copy[];
}

export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  const hasAncestor = (path: string): boolean =>
    path !== dirname(path) && (all.has(dirname(path)) || hasAncestor(dirname(path)));
  return [...all].filter((path) => !hasAncestor(path));
}

/** A name that is not UTF-8 cannot be given to the sandbox, so the folder above it takes its place. */
function nameable(path: string): string {
  return isRawPath(path) ? nameable(dirname(path)) : path;
}

/** Replaces the paths of the most crowded folders by those folders, until few enough are left. None goes above its root. */
export function fewer(paths: string[], roots: string[], max = MAX_READ_ONLY): string[] {
  let left = outermost(paths);
  while (left.length > Math.max(max, roots.length)) {
    const counts = new Map<string, number>();
    for (const folder of left.filter((path) => !roots.includes(path)).map(dirname))
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
    let excess = left.length - max;
    for (const [folder, count] of [...counts].sort(([a, inA], [b, inB]) => inB - inA || b.length - a.length)) {
      if (excess <= 0) break;
      left.push(folder);
      excess -= Math.max(1, count - 1);
    }
    left = outermost(left);
  }
  return left;
}

export function projectLayers(paths: ProjectPaths): { layers: Layer[]; restrictions: Layer[] } {
  const { userHome, project, writable } = paths;
  const changeable = [project, ...writable];
  const rootOf = (path: string): string | undefined => changeable.find((root) => isWithin(path, root));
  const isInside = ({ path }: Layer): boolean => rootOf(path) !== undefined;
  const closed = outermost(paths.hidden).flatMap(hidden);
  const isClosed = ({ path }: Layer): boolean => closed.some((layer) => isWithin(path, layer.path));
  const copies = paths.copies.filter((copy) => !isClosed(copy));

  // A link in the project may be a command's work, so none is followed to a toolchain.
  const toolchains = paths.toolchains.map(readable).filter((way) => !way.some(isInside));
  const opened: Layer[] = [
    { access: 'private', path: '/tmp' },
    ...system(userHome),
    ...toolchains.flat(),
    ...paths.readable
      .filter(existsSync)
      .map((path): Layer => ({ access: 'read', path }))
      .filter((layer) => !isInside(layer)),
    { access: 'read', path: project },
    ...writable
      .filter((path) => path === project || !isWithin(path, project))
      .map((path): Layer => ({ access: 'write', path })),
    ...copies.filter((copy) => !isInside(copy)),
    // The restrictions can mount only what the layers show.
    ...copies.filter(isInside).map(({ source }): Layer => ({ access: 'read', path: source })),
  ];

  const candidates = paths.readOnly
    .map(nameable)
    .filter((path) => rootOf(path) && entryOf(path)?.isSymbolicLink() === false);
  const readOnly = fewer(candidates, changeable)
    .map((path): Layer => ({ access: 'read', path }))
    .filter((layer) => !isClosed(layer));
  const guarded = [...readOnly, ...copies.filter(isInside), ...closed.filter(isInside)];
  // A folder that is renamed would take what it holds out of the next command's layers.
  const pins = new Map(guarded.flatMap(({ path }) => pinned(path, rootOf(path) ?? path)).map((pin) => [pin.path, pin]));
  for (const path of paths.pinned ?? []) pins.set(path, { access: 'write', path });
  const isWritable = ({ path }: Layer): boolean =>
    writable.some((root) => isWithin(path, root)) && !guarded.some((layer) => isWithin(path, layer.path));
  return {
    layers: [...opened.filter((layer) => !isClosed(layer)), ...closed.filter((layer) => !isInside(layer))],
    restrictions: [...[...pins.values()].filter(isWritable).sort((a, b) => a.path.length - b.path.length), ...guarded],
  };
}

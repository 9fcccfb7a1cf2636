// Finds where a list of paths really lead, looking at each folder on the way once.
import { lstatSync } from 'node:fs';
import { normalize, parse, sep } from 'node:path';
import { realPath } from '../system/paths.ts';

export interface Place {
  path: string;
  exists: boolean;
}

/** The paths, merged where they begin alike. */
export interface Route {
  name: string;
  /** One of the paths ends here. */
  wanted: boolean;
  onward: Route[];
}

const IF_THERE = { throwIfNoEntry: false };
const ABOVE_ROOTS: Place = { path: '', exists: true };

/** The paths must be all absolute or all relative. */
export function routesTo(paths: readonly string[]): Route[] {
  const start: Route = { name: '', wanted: false, onward: [] };
  for (const path of paths.map(normalize)) {
    const { root } = parse(path);
    [root, ...path.slice(root.length).split(sep)].filter(Boolean).reduce(stepTo, start).wanted = true;
  }
  return start.onward;
}

function stepTo({ onward }: Route, name: string): Route {
  const known = onward.find((route) => route.name === name);
  if (known) return known;
  const route = { name, wanted: false, onward: [] };
  onward.push(route);
  return route;
}

/** Relative routes start `from` a real path. Most places do not exist, and nothing below a missing folder needs a look. */
export function locate(routes: readonly Route[], from = ABOVE_ROOTS, found: Place[] = []): Place[] {
  const prefix = from === ABOVE_ROOTS || from.path.endsWith(sep) ? from.path : from.path + sep;
  for (const { name, wanted, onward } of routes) {
    const place = from.exists ? look(prefix + name) : { path: prefix + name, exists: false };
    if (wanted) found.push(place);
    if (onward.length > 0) locate(onward, place, found);
  }
  return found;
}

function look(entry: string): Place {
  try {
    const stats = lstatSync(entry, IF_THERE);
    return { path: stats?.isSymbolicLink() ? realPath(entry, sep) : entry, exists: stats !== undefined };
  } catch {
    // Out of our reach, and so out of a command's too.
    return { path: entry, exists: false };
  }
}

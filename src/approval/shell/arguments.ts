import type { Folder } from './folders.ts';
import type { Line } from './line.ts';
import { touch } from './touch.ts';
import type { Variables } from './words/expand.ts';
import { expandGlob, isGlob } from './words/glob.ts';
import { isKnown, unquote } from './words/pattern.ts';

/** The one variable that a plain line may use. */
export function homeOnly(line: Line): Variables {
  return (name) => (name === 'HOME' ? line.place.home : undefined);
}

/** What variables most likely hold: enough to see that a line touches a protected path, never to let it run. */
export function likelyValues(line: Line, folder: Folder): Variables {
  const { home, env } = line.place;
  const fromShell: NodeJS.ProcessEnv = { HOME: home, PWD: folder.logical };
  return (name) => {
    const value = [line.assigned.get(name), fromShell[name], env[name]].find((each) => typeof each === 'string');
    // A long value can be named thousands of times in one word.
    line.spend((value?.length ?? 0) / 40);
    return value;
  };
}

/** The words that a pattern becomes in `folder`. A glob shows names, so it is a look at the folders it goes through. */
export function expandPattern(pattern: string, line: Line, folder: Folder): string[] {
  if (!isGlob(pattern) || !isKnown(pattern)) return [unquote(pattern)];
  const { matches, listed, certain } = expandGlob(pattern, folder.real, (units) => line.spend(units));
  const seen = listed.map((path) => touch(line, folder.real, 'list', path));
  if (!certain || seen.includes(false)) line.plain = false;
  return matches.length > 0 ? matches : [unquote(pattern)];
}

// Tells whether a file has changed without reading it.
import { type Stats, statSync } from 'node:fs';

/** File times are this coarse on some disks, so a younger file can change again without its stamp changing. */
const COARSEST_CLOCK_MS = 2000;

/** A value that differs once the file has changed, or nothing when only reading it can tell. */
export function settledStamp({
  dev,
  ino,
  size,
  mtimeMs,
  ctimeMs,
}: Pick<Stats, 'dev' | 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>): string | undefined {
  return Date.now() - ctimeMs < COARSEST_CLOCK_MS ? undefined : `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** The same for several files together, any of which may be missing. */
export function stampOf(paths: readonly string[]): string | undefined {
  try {
    const stamps = paths.map((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? settledStamp(stats) : '';
    });
    return stamps.includes(undefined) ? undefined : stamps.join();
  } catch {
    return undefined;
  }
}

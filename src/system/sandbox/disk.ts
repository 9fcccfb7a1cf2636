// No sandbox here has a disk quota, and the gateway halts on a full disk. So free space is watched while a script runs.
import { statfs } from 'node:fs/promises';
import { pause } from '../pause.ts';

const MB = 1024 ** 2;
/** Left for the gateway, whatever else happens. */
export const MIN_FREE_BYTES = 100 * MB;
const USUAL_FREE_BYTES = 1024 * MB;
const USUAL_FREE_FILES = 10_000;
/** About the fastest that a program writes. The nearer the reserve, the sooner the next look. */
const BYTES_PER_MS = 4 * MB;
const [MIN_WAIT_MS, MAX_WAIT_MS] = [10, 300];

interface FreeSpace {
  bytes: number;
  /** A disk is also full when it has no inodes left. One that does not count them always says 0. */
  files: number;
}

export async function freeSpaceAt(folder: string): Promise<FreeSpace> {
  const { bavail, bsize, ffree } = await statfs(folder);
  return { bytes: bavail * bsize, files: ffree };
}

/** The free space that one script must leave on the disk of its folder. */
export class DiskReserve {
  /** Ends a single write that is too sudden to be caught by watching, such as `fallocate`. */
  readonly maxFileBytes: number;
  readonly #kept: FreeSpace;

  /** On a disk that is nearly full already, a script may take half of what is left. */
  constructor(
    private readonly folder: string,
    { bytes, files }: FreeSpace,
  ) {
    this.#kept = {
      bytes: Math.max(MIN_FREE_BYTES, Math.min(USUAL_FREE_BYTES, bytes / 2)),
      files: Math.min(USUAL_FREE_FILES, files / 2),
    };
    this.maxFileBytes = bytes - this.#kept.bytes / 2;
  }

  async isBreached(): Promise<boolean> {
    return (await this.#spareBytes()) < 0;
  }

  /** Resolves to true once less than the reserve is free, or to false when `signal` aborts. */
  async watch(signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      const spare = await this.#spareBytes();
      if (spare < 0) return true;
      await pause(Math.max(MIN_WAIT_MS, Math.min(MAX_WAIT_MS, spare / BYTES_PER_MS)), signal);
    }
    return false;
  }

  /** A script with no sandbox can delete the folder, which says nothing about the disk. */
  async #spareBytes(): Promise<number> {
    const free = await freeSpaceAt(this.folder).catch(() => undefined);
    if (!free) return Number.POSITIVE_INFINITY;
    return free.files < this.#kept.files ? -1 : free.bytes - this.#kept.bytes;
  }
}

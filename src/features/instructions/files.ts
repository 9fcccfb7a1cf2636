// Finds and reads a project's AGENTS.md and CLAUDE.md. No card shows these reads, so they never leave the project.
import { closeSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { isWithin } from '../../system/paths.ts';
import { contextRootOf } from '../../system/project.ts';
import { openFile, readStart } from '../../tools/files/disk.ts';

const FILE_NAMES = ['AGENTS.md', 'CLAUDE.md'];
/** Far more than the model is ever sent. */
const MAX_READ_BYTES = 256 * 1024;

/** These must all be real paths, with links resolved. */
export interface SearchPaths {
  cwd: string;
  home: string;
  /** Where the sessions' folders are. */
  sessions: string;
}

export interface InstructionFile {
  path: string;
  real: string;
  /** Changes when the file does. */
  stamp: string;
}

export interface Instructions {
  path: string;
  text: string;
}

/** Files that anyone sends in a chat are saved in a session's folder, so they are not the owner's instructions. */
function isUploadFolder(folder: string, sessions: string): boolean {
  return isWithin(folder, sessions) && (relative(sessions, folder).split(sep)[1] ?? 'input') === 'input';
}

function foldersOf({ cwd, home, sessions }: SearchPaths): string[] {
  if (isUploadFolder(cwd, sessions)) return [];
  const root = contextRootOf(cwd);
  const folders: string[] = [];
  for (let folder = cwd; folder !== home && !isUploadFolder(folder, sessions); folder = dirname(folder)) {
    folders.unshift(folder);
    if (folder === root) break;
  }
  return folders;
}

function statFile(path: string): InstructionFile[] {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    return [
      { path, real: realpathSync.native(path), stamp: [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() },
    ];
  } catch {
    // A loop of links, or a folder without read permission.
    return [];
  }
}

/** Outermost first. It costs three `stat` calls for each folder. */
export function findInstructions(paths: SearchPaths): InstructionFile[] {
  const folders = foldersOf(paths);
  const [root = paths.cwd] = folders;
  return folders
    .flatMap((folder) => FILE_NAMES.flatMap((name) => statFile(join(folder, name))))
    .filter(
      ({ real }) =>
        isWithin(real, root) && dirname(real) !== paths.home && !isUploadFolder(dirname(real), paths.sessions),
    );
}

function readFirstBytes(path: string): Buffer | undefined {
  let file: number | undefined;
  try {
    file = openFile(path);
    return readStart(file, MAX_READ_BYTES);
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function readFileText(path: string): string {
  const bytes = readFirstBytes(path);
  return ((bytes && decodeText(bytes)) ?? '').replace(/\r\n?/g, '\n').trim();
}

/** Leaves out files that are empty, binary or unreadable, and copies of an earlier file. */
export function readInstructions(found: InstructionFile[]): Instructions[] {
  return found
    .map(({ path, real }) => ({ path, text: readFileText(real) }))
    .filter(({ text }, index, all) => text && all.findIndex((other) => other.text === text) === index);
}

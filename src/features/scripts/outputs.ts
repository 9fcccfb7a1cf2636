// Copies what a script left in ./out/ to the session's output/. The gateway can read far more than the script
// could, so it follows no link and opens nothing but plain files.
import { constants } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { size } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { errorCode, realPath } from '../../system/paths.ts';
import { freeSpaceAt, MIN_FREE_BYTES } from '../../system/sandbox/disk.ts';
import type { TaskDrafts } from './drafts.ts';

const MAX_ENTRIES = 500;
const MAX_BYTES = 1024 ** 3;
const MAX_LISTED = 20;

/** Creates the folder. Throws if a symbolic link would put it somewhere else. */
export async function makeRealFolder(path: string): Promise<string> {
  if (realPath(path, '/') !== path) throw new Error(`${path} is behind a link. Remove the link, and try again.`);
  await mkdir(path, { recursive: true });
  return path;
}

async function createWithFreeName(wanted: string): Promise<[path: string, file: FileHandle]> {
  const { dir, name, ext } = parse(wanted);
  for (let number = 1; ; number++) {
    const path = join(dir, `${name}${number > 1 ? `-${number}` : ''}${ext}`);
    try {
      return [path, await open(path, 'wx')];
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

class OutputCollector {
  readonly saved: string[] = [];
  readonly skipped: string[] = [];
  #entries = 0;
  #bytes = 0;

  constructor(private readonly drafts: TaskDrafts) {}

  async collect(from: string, folder: string, name: string, shown: string): Promise<void> {
    try {
      const stats = await lstat(from);
      if (stats.isFile() && shown !== 'out') return await this.#copy(from, folder, name);
      if (!stats.isDirectory()) throw new Error('a link or special file');
      // A repository's config can name commands that Git runs.
      if (name.toLowerCase() === '.git') throw new Error('protected');
      for (const entry of (await readdir(from)).sort()) {
        if (++this.#entries > MAX_ENTRIES) throw new Error(`all after ${MAX_ENTRIES} files; put them in an archive`);
        await this.collect(join(from, entry), join(folder, name), entry, `${shown}/${entry}`);
      }
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') this.skipped.push(`${JSON.stringify(shown)} (${messageOf(error)})`);
    }
  }

  async #copy(from: string, folder: string, name: string): Promise<void> {
    if (name.toLowerCase() === '.git') throw new Error('protected');
    const source = await open(from, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = await source.stat();
      if (!stats.isFile() || stats.nlink > 1 || realPath(from, '/') !== from) throw new Error('a link or special file');
      if (this.#bytes + stats.size > MAX_BYTES) throw new Error(`over ${size(MAX_BYTES)} in all`);
      if ((await freeSpaceAt(from)).bytes - stats.size < MIN_FREE_BYTES) throw new Error('a copy would fill the disk');
      this.#bytes += stats.size;
      const wanted = join(await makeRealFolder(folder), name.replace(/\p{C}/gu, '_'));
      const draft = this.drafts.find(wanted);
      // A draft is replaced whole or not at all. A file whose name begins with a dot is never sent.
      const [path, target] = await createWithFreeName(draft ? join(folder, '.draft') : wanted);
      await pipeline(source.createReadStream(), target.createWriteStream()).catch(async (error) => {
        await rm(path, { force: true });
        throw error;
      });
      if (draft) await rename(path, draft);
      this.drafts.record(wanted, draft ?? path);
      const note = draft ? ', replacing your draft' : path === wanted ? '' : '; an earlier file keeps the plain name';
      this.saved.push(`${draft ?? path} (${size(stats.size)}${note})`);
    } finally {
      await source.close();
    }
  }
}

function listed(heading: string, lines: string[]): string[] {
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return lines.length > 0 ? [heading, ...lines.slice(0, MAX_LISTED), ...more] : [];
}

/** Returns lines for the model. Both folders are real paths. */
export async function collectOutputs(runFolder: string, sessionFolder: string, drafts: TaskDrafts): Promise<string[]> {
  const out = join(runFolder, 'out');
  const collector = new OutputCollector(drafts);
  await collector.collect(out, sessionFolder, 'output', 'out');
  const { saved, skipped } = collector;
  if (skipped.length === 0) await rm(out, { recursive: true, force: true }).catch(() => {});
  return [...listed('Copied to output/, and sent with your answer:', saved), ...listed('Not copied:', skipped)];
}

/** Lines for the model about the files that a script wrote beside ./out/, which it may believe to be delivered. */
export async function strayFiles(runFolder: string, scriptFile: string): Promise<string[]> {
  const entries = await readdir(runFolder, { withFileTypes: true }).catch(() => []);
  const names = entries.filter((entry) => entry.isFile() && entry.name !== scriptFile).map(({ name }) => name);
  return listed(
    `Not in ./out/, so not sent. They are in ${runFolder}:`,
    names.map((name) => JSON.stringify(name)),
  );
}

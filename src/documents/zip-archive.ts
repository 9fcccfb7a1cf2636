// Opens a zip for a reader. No entry can unpack to more than the size that it declares.
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { Problem } from '../i18n/problem.ts';
import { MAX_ZIP_ENTRIES, TOO_MANY_FILES } from './limits.ts';

export class ZipArchive {
  private constructor(
    private readonly zip: ZipFile,
    readonly entries: readonly Entry[],
  ) {}

  static async open(data: Buffer): Promise<ZipArchive> {
    const zip = await fromBufferPromise(data, { decodeStrings: false });
    if (zip.entryCount > MAX_ZIP_ENTRIES) throw new Problem(TOO_MANY_FILES);
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    return new ZipArchive(zip, entries);
  }

  /** Office ignores the case of a name, and some writers use backslashes. */
  find(name: string): Entry | undefined {
    const wanted = name.toLowerCase();
    return this.entries.find(
      ({ fileNameRaw }) => fileNameRaw.toString().replaceAll('\\', '/').toLowerCase() === wanted,
    );
  }

  stream(entry: Entry): Promise<Readable> {
    return this.zip.openReadStreamPromise(entry);
  }

  async unpack(entry: Entry): Promise<Buffer> {
    return buffer(await this.stream(entry));
  }

  /** Nothing if there is no entry of that name. */
  async bytes(name: string): Promise<Buffer | undefined> {
    const entry = this.find(name);
    return entry && this.unpack(entry);
  }
}

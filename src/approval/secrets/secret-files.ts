// The secret files found since the gateway started, and their values. The gate stops them from being read without
// approval. Masking their values is a second defence, for a copy in a log or a program that prints one.
import { realpathSync } from 'node:fs';
import { Secrets } from '../../config/secrets.ts';
import { stampOf } from '../../system/stamp.ts';
import { attempt } from '../shell/disk.ts';
import { headTexts, isSecretFile } from './detect.ts';
import { type ScanOptions, type ScanResult, scan } from './scan.ts';
import { valuesIn, valuesOf } from './values.ts';

/** The quick scan before each call covers this many entries, nearest first. */
const QUICK_SCAN_ENTRIES = 2000;
const MAX_FILE_BYTES = 256 * 1024;
/** Far above normal use. It limits the work of masking. */
const MAX_FILES = 500;

export class SecretFiles {
  readonly #values = new Secrets();
  /** Each file's stamp when it was last read. */
  readonly #files = new Map<string, string | undefined>();
  readonly #links = new Map<string, string>();

  /** Whether a real path is a secret file, by itself or as the target of a link such as `.env`. */
  has(path: string): boolean {
    const link = this.#links.get(path);
    return isSecretFile(path) || (link !== undefined && attempt(() => realpathSync.native(link)) === path);
  }

  /** Call before a call is judged or run. `env` is what commands are given. */
  async refresh(folders: readonly string[], env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<void> {
    const { files, links } = await scan(folders, signal, { maxEntries: QUICK_SCAN_ENTRIES, skipsDependencies: true });
    this.#values.learn(valuesOf(env));
    this.#learn([...this.#files.keys(), ...files], links);
  }

  /** Scans these folders completely, however long that takes. */
  async findAll(folders: readonly string[], signal: AbortSignal, options?: ScanOptions): Promise<ScanResult> {
    const found = await scan(folders, signal, options);
    this.#learn(found.files, found.links);
    return found;
  }

  mask(text: string): string {
    return this.#values.mask(text);
  }

  /** A mask for every value but those of the files that an owner has let a call read. */
  maskExcept(approved: readonly string[]): (text: string) => string {
    if (approved.length === 0) return (text) => this.mask(text);
    const shown = new Secrets();
    shown.learn(approved.flatMap(valuesAt));
    return (text) => this.#values.mask(text, shown);
  }

  #learn(paths: string[], links: ScanResult['links']): void {
    for (const [target, link] of links) this.#links.set(target, link);
    const values = [...new Set(paths)].flatMap((path) => {
      const stamp = stampOf([path]);
      const isKnown = this.#files.has(path);
      if (isKnown ? stamp !== undefined && this.#files.get(path) === stamp : this.#files.size >= MAX_FILES) return [];
      this.#files.set(path, stamp);
      return this.has(path) ? valuesAt(path) : [];
    });
    this.#values.learn(values);
  }
}

function valuesAt(path: string): string[] {
  return headTexts(path, MAX_FILE_BYTES).flatMap(valuesIn);
}

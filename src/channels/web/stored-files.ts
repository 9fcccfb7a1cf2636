// Files on their way from the page or to it. Each is named for its content, so a retry leaves one copy.
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { consoleFilesPath } from './paths.ts';

const KEPT_MS = 30 * 86_400_000;
const REF = /^kept\.([0-9a-f]{32})\.([\w-]+)$/;

async function sweep(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > KEPT_MS) await rm(join(folder, name), { force: true });
  }
}

/** Resolves to its ref once it is on the disk. */
export async function storeFile(home: string, name: string, data: Buffer): Promise<string> {
  const folder = consoleFilesPath(home);
  const digest = createHash('sha256').update(data).digest('hex').slice(0, 32);
  const unfinished = join(folder, randomUUID());
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await sweep(folder);
  await writeFile(unfinished, data, { mode: 0o600, flush: true });
  await rename(unfinished, join(folder, digest));
  return `kept.${digest}.${Buffer.from(name).toString('base64url')}`;
}

/** The path and name of a stored file. Undefined if `ref` does not name one. */
export function storedFile(home: string, ref: string): { path: string; name: string } | undefined {
  const [, digest, name] = REF.exec(ref) ?? [];
  if (!digest || !name) return undefined;
  return { path: join(consoleFilesPath(home), digest), name: Buffer.from(name, 'base64url').toString() };
}

// Nodgate's own package. This file is as deep in src/ as a chunk is in dist/, so `../..` is the package from either.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

export function packagePath(path = ''): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;

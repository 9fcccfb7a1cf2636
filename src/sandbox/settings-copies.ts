// A tool's settings file names the user's mirror, and may hold a login too. The sandbox gets a copy without the login.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { headTexts } from '../approval/secrets/detect.ts';
import { hasSecretSetting } from '../approval/secrets/values.ts';
import type { Layer } from '../system/sandbox/policy.ts';

const MAX_BYTES = 256 * 1024;

/** Relative to the user's home. */
export const USERS_SETTINGS = `.gitconfig .config/git/config .npmrc .yarnrc .config/pip/pip.conf .pip/pip.conf
  .config/uv/uv.toml .cargo/config.toml .config/go/env`.split(/\s+/);

const SECRET_LINE = /^[^=]*(_auth|token|passw|secret|extraheader|helper)|authorization:/i;

export function withoutSecrets(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/]*@/g, '')
    .split('\n')
    .filter((line) => /^\s*\[.*\]\s*$/.test(line) || !(SECRET_LINE.test(line) || hasSecretSetting(line)))
    .join('\n');
}

/** Shows a cleaned copy of the file at `path`, which it keeps in `folder`. Nothing if there is no such file. */
export function cleanedCopy(path: string, folder: string): (Layer & { access: 'copy' })[] {
  const [text] = headTexts(path, MAX_BYTES);
  if (text === undefined) return [];
  const cleaned = withoutSecrets(text);
  const source = join(folder, createHash('sha256').update(cleaned).digest('hex').slice(0, 32));
  if (!existsSync(source)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(source, cleaned);
  }
  return [{ access: 'copy', path, source }];
}

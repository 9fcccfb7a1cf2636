import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SecretFiles } from '../../../src/approval/secrets/secret-files.ts';
import { scratchFolder } from '../../support/util.ts';
import { ENCODINGS } from '../../tools/files/workspace.ts';

const TOKEN = 'npm_abcdefghij1234567890';
const { signal } = new AbortController();

test.each(Object.entries(ENCODINGS))('a secret file in %s is recognised, and its value masked', async (_, encode) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, '.npmrc'), encode(`_authToken=${TOKEN}\r\n`));
  writeFileSync(join(folder, 'deploy'), encode('-----BEGIN PRIVATE KEY-----\r\n'));
  writeFileSync(join(folder, '.envrc'), encode('use flake\r\n'));
  const secrets = new SecretFiles();
  await secrets.refresh([folder], {}, signal);

  expect(['.npmrc', 'deploy', '.envrc'].filter((name) => secrets.has(join(folder, name)))).toEqual([
    '.npmrc',
    'deploy',
  ]);
  expect(secrets.mask(`token ${TOKEN}`)).toBe('token [redacted]');
});

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storedSecrets } from '../../../src/approval/secrets/repository.ts';
import { scratchFolder } from '../../support/util.ts';
import { ENCODINGS } from '../../tools/files/workspace.ts';

const TOKEN = 'npm_abcdefghij1234567890';
const { signal } = new AbortController();

test.each(Object.entries(ENCODINGS))(
  'a secret in %s is found in a version that only git still has',
  async (_, encode) => {
    const folder = scratchFolder();
    const env = { PATH: process.env.PATH, HOME: folder };
    const npmrc = join(folder, '.npmrc');
    writeFileSync(npmrc, encode(`_authToken=${TOKEN}\r\n`));
    execFileSync('git', ['init', '-q'], { cwd: folder, env });
    execFileSync('git', ['add', '.npmrc'], { cwd: folder, env });
    writeFileSync(npmrc, '');

    expect(await storedSecrets({ folder, env, signal })).toEqual([npmrc]);
  },
);

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scan } from '../../src/approval/secrets/scan.ts';
import { readFolder, readNames } from '../../src/system/folders.ts';
import { scratchFolder } from '../support/util.ts';

test.each([3, 8000])('a folder of %i files is listed whole, and a short scan still finds its .env', async (count) => {
  const folder = scratchFolder();
  for (let n = 1; n < count; n++) writeFileSync(join(folder, `a file with a rather long name ${n}.txt`), '');
  writeFileSync(join(folder, '.env'), 'TOKEN=quince');
  expect(await readFolder(folder)).toHaveLength(count);
  expect(await readNames(folder)).toHaveLength(count);
  const { files } = await scan([folder], new AbortController().signal, { maxEntries: 10 });
  expect(files).toEqual([join(folder, '.env')]);
});

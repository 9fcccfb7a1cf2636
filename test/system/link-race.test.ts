import { mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inItsFolder } from '../../src/system/link-race.ts';
import { scratchFolder } from '../support/util.ts';

test.runIf(process.platform === 'linux')('a write stays in its folder when a link takes the place of that', () => {
  const root = scratchFolder();
  for (const name of ['folder', 'outside']) mkdirSync(`${root}/${name}`);
  inItsFolder(`${root}/folder/a`, (name) => {
    renameSync(`${root}/folder`, `${root}/moved`);
    symlinkSync('outside', `${root}/folder`);
    writeFileSync(name, '');
  });
  expect(() => inItsFolder(`${root}/folder/b`, (name) => writeFileSync(name, ''))).toThrow('replaced by a link');
  expect([readdirSync(`${root}/moved`), readdirSync(`${root}/outside`)]).toEqual([['a'], []]);
});

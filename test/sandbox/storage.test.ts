import { existsSync, linkSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sharedPackageFolders } from '../../src/sandbox/shared-packages.ts';
import { pruneStorage, storageOf } from '../../src/sandbox/storage.ts';
import { scratchFolder } from '../support/util.ts';

test("a project's caches go after a month without a command, unless one still runs", async () => {
  vi.stubEnv('HOME', scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
  const [old, running, recent] = ['/old', '/running', '/recent'].map((project) => storageOf(project).root);
  const foreign = join(old, '..', 'not-ours');
  for (const folder of [old, running, recent, foreign]) mkdirSync(join(folder, 'caches'), { recursive: true });
  const longAgo = new Date(Date.now() - 31 * 24 * 3_600_000);
  for (const folder of [old, running, foreign]) utimesSync(folder, longAgo, longAgo);
  await pruneStorage(Date.now(), ['/running']);
  expect([old, running, recent, foreign].map(existsSync)).toEqual([false, true, true, true]);
});

test("packages that are hard links into the user's cache are found, and copied ones are not", () => {
  const project = scratchFolder();
  const [plain, scoped, copied] = ['a', '@b/c', 'd'].map((name) => join(project, 'node_modules', name));
  writeFileSync(join(project, 'cached'), '{}');
  for (const folder of [plain, scoped, copied]) mkdirSync(folder, { recursive: true });
  for (const folder of [plain, scoped]) linkSync(join(project, 'cached'), join(folder, 'package.json'));
  writeFileSync(join(copied, 'package.json'), '{}');
  expect(sharedPackageFolders(project).sort()).toEqual([scoped, plain]);
});

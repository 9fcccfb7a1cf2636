// Lets tests that root has started run the gateway as an ordinary user, who may be unable to read the checkout or Node.
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { findProgram } from '../../src/system/programs.ts';
import { BIN } from '../support/gateway.ts';

export const NOBODY = { uid: 65534, gid: 65534 };

let folder;
let installed;
afterAll(() => folder && rmSync(folder, { recursive: true, force: true }));

const canRun = (path) => spawnSync('/bin/sh', ['-c', 'test -x "$0"', path], { ...NOBODY, cwd: '/' }).status === 0;

/** Hard links are quick, but they cannot cross disks, and they share the modes of the original. */
function share(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  const isOpen = execFileSync('find', [from, '!', '-perm', '-o=r', '-print', '-quit']).length === 0;
  if (isOpen && spawnSync('cp', ['-al', from, to]).status === 0) return;
  rmSync(to, { recursive: true, force: true });
  execFileSync('cp', ['-a', from, to]);
  execFileSync('chmod', ['-R', 'a+rX', to]);
}

/** With npm, and the libraries that some builds of Node keep beside it. */
function shareNode() {
  const prefix = resolve(process.execPath, '../..');
  const libraries = readdirSync(join(prefix, 'lib')).filter((name) => /\.so\b/.test(name));
  for (const name of ['bin/node', 'bin/npm', 'lib/node_modules/npm', ...libraries.map((each) => `lib/${each}`)])
    share(join(prefix, name), join(folder, 'tools', name));
  return join(folder, 'tools/bin/node');
}

/** The built gateway, Node and a PATH that `NOBODY` can use. They last until the file's tests end. */
export function installedForNobody() {
  if (installed) return installed;
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'nodgate-')));
  const umask = process.umask(0o022);
  chmodSync(folder, 0o755);
  for (const name of ['dist', 'config', 'docs', 'package.json', 'node_modules']) {
    const path = resolve(BIN, '../../..', name);
    if (existsSync(path)) share(realpathSync(path), join(folder, 'nodgate', name));
  }
  const node = canRun(process.execPath) ? process.execPath : shareNode();
  const uv = findProgram(['uv'], process.env);
  if (uv) share(realpathSync(uv), join(folder, 'tools/bin/uv'));
  process.umask(umask);
  const folders = [join(folder, 'tools/bin'), dirname(node), '/usr/bin', '/bin'];
  installed = { bin: join(folder, 'nodgate/dist/cli/main.js'), node, path: folders.join(':') };
  return installed;
}

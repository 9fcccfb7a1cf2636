import { linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { autoRunFilesOf } from '../../src/approval/auto-run.ts';
import { gitLayoutOf, hooksRunBy } from '../../src/approval/git-layout.ts';
import { fewer, outermost, projectLayers } from '../../src/sandbox/layers.ts';
import { settingsCopies } from '../../src/sandbox/settings-copies.ts';
import { sharedPackageFolders } from '../../src/sandbox/shared-packages.ts';
import { isWithin } from '../../src/system/paths.ts';
import { effectiveLayers } from '../../src/system/sandbox/policy.ts';
import { toolchainsOf } from '../../src/system/sandbox/toolchains.ts';
import { scratchFolder } from '../support/util.ts';

afterEach(() => vi.unstubAllEnvs());

/** A home with these executable files. A content that starts with `-> ` makes a link. `at` is relative to its project. */
function homeWith(files) {
  const home = scratchFolder();
  const at = (name) => join(home, 'project', name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(at(name)), { recursive: true });
    if (content.startsWith('-> ')) symlinkSync(content.slice(3), at(name));
    else writeFileSync(at(name), content, { mode: 0o755 });
  }
  return { home, project: at('.'), at };
}

const pathBelow = (root) =>
  fc.array(fc.constantFrom('a', 'ab', 'c', 'd'), { minLength: 1, maxLength: 4 }).map((names) => join(root, ...names));

test('`fewer` keeps to its limit, covers every path, and stays inside the roots', () => {
  const roots = ['/p', '/q/r'];
  const paths = fc.array(fc.oneof(...roots.map(pathBelow)), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(paths, fc.integer({ min: 2, max: 20 }), (given, max) => {
      const left = fewer(given, roots, max);
      expect(left.length).toBeLessThanOrEqual(max);
      expect(given.filter((path) => !left.some((folder) => isWithin(path, folder)))).toEqual([]);
      expect(left.filter((path) => !roots.some((root) => isWithin(path, root)))).toEqual([]);
      if (outermost(given).length <= max) expect(left).toEqual(outermost(given));
    }),
  );
});

describe('the layers of a project', () => {
  const layersOf = ({ home, project }, paths) =>
    projectLayers({
      ...{ userHome: home, project, writable: [project] },
      ...{ readable: [], toolchains: [], readOnly: [], hidden: [], copies: [], ...paths },
    });

  test('hidden wins over read-only, and no folder above either can be renamed', () => {
    const files = ['a/a/1', 'a/a/2', 'a/ab/1', 'ab/1', 'c'];
    const disk = homeWith(Object.fromEntries(files.map((name) => [name, ''])));
    const some = fc.subarray([...files, 'a', 'a/a', 'ab'].map(disk.at));
    fc.assert(
      fc.property(some, some, (readOnly, hidden) => {
        const { layers, restrictions } = layersOf(disk, { readOnly, hidden });
        const mounts = [...effectiveLayers({ kind: 'project', layers }), ...restrictions];
        const accessTo = (path) => mounts.findLast((layer) => isWithin(path, layer.path)).access;
        for (const file of files.map(disk.at)) {
          const isIn = (list) => list.some((path) => isWithin(file, path));
          expect(accessTo(file)).toBe(isIn(hidden) ? 'none' : isIn(readOnly) ? 'read' : 'write');
        }
        for (const folder of [...readOnly, ...hidden].map(dirname))
          if (accessTo(folder) === 'write') expect(mounts.map(({ path }) => path)).toContain(folder);
      }),
    );
  });

  test('a link in the project opens nothing outside it', () => {
    const disk = homeWith({ '../private/a': '', bin: '-> ../private' });
    const { layers, restrictions } = layersOf(disk, { toolchains: [disk.at('bin')], readOnly: [disk.at('bin')] });
    const inHome = [...layers, ...restrictions].filter(({ path }) => isWithin(path, disk.home));
    expect(new Set(inHome.map(({ path }) => path))).toEqual(new Set([disk.home, disk.project]));
  });
});

test("pnpm gets the project's own store, and Cargo the user's mirror in a project outside the home", () => {
  const { home, project } = homeWith({ '../.cargo/config.toml': 'registry = "mirror"\ntoken = "x"' });
  vi.stubEnv('HOME', home);
  const textsFor = (folder) =>
    Object.fromEntries(
      settingsCopies({ project: folder, userHome: home }, [], () => false).map(({ path, source }) => [
        path.replace(home, '~'),
        readFileSync(source, 'utf8'),
      ]),
    );
  expect(textsFor(project)).toEqual({
    '~/.cargo/config.toml': 'registry = "mirror"',
    '~/.config/pnpm/rc': expect.stringContaining(`store-dir=${home}/.cache/nodgate/`),
  });
  expect(textsFor('/srv/shop')['/.cargo/config.toml']).toBe('registry = "mirror"');
});

test("toolchains include Go's sources and what is linked onto the PATH, but not the user's own work", () => {
  const { at } = homeWith({
    ...{ 'conda/bin/go': '-> ../go/bin/go', 'conda/go/bin/go': '', 'conda/go/pkg/tool/a': '', 'conda/tokens': '' },
    ...{ 'local/bin/node': '-> ../../opt/bin/node', 'opt/bin/node': '', 'opt/lib/a': '', 'opt/data/a': '' },
    ...{ 'local/bin/mine': '-> ../../me/work/bin/mine', 'me/work/bin/mine': '', 'local/bin/loop': '-> loop' },
  });
  expect(toolchainsOf({ PATH: `${at('conda/bin')}:${at('local/bin')}` }, at('me'))).toEqual(
    ['conda/bin', 'conda/go', 'local/bin', 'opt/bin', 'opt/lib'].map(at),
  );
});

test('installed packages count as shared only once they have a hard link', () => {
  const manifest = 'node_modules/.pnpm/a@1.0.0_b@2.0.0/node_modules/a/package.json';
  const { project, at } = homeWith({ [manifest]: '', 'venv/lib/python3.9/site-packages/a-1.dist-info/METADATA': '' });
  expect(sharedPackageFolders(project)).toEqual([]);
  linkSync(at(manifest), at('../store'));
  expect(sharedPackageFolders(project)).toEqual([at('node_modules/.pnpm')]);
});

describe("git's layout", () => {
  test('a worktree has two folders, and the hooks of the main one', () => {
    const { home, project, at } = homeWith({
      '.git': 'gitdir: ../main/.git/worktrees/project\n',
      '../main/.git/worktrees/project/commondir': '../..\n',
    });
    expect(gitLayoutOf(project, home)).toMatchObject({
      folders: [at('../main/.git/worktrees/project'), at('../main/.git')],
      hookFolder: at('../main/.git/hooks'),
    });
  });

  test('the hook folder can come from an included file, and a circle of includes ends', () => {
    const { home, project, at } = homeWith({
      '../.gitconfig': '[core]\nhooksPath = ~/mine\n',
      '.git/config': '[include]\npath = ../team.ini\n',
      'team.ini': '[core]\n\thooksPath = "my hooks" # ours\n# hooksPath = old\n[include]\npath = team.ini\n',
    });
    expect(gitLayoutOf(project, home).hookFolder).toBe(at('my hooks'));
  });

  test("a subcommand runs only its own hooks, an alias all, and husky's idle stubs do not count", () => {
    const { home, project } = homeWith({
      '.git/config': '[core]\nhooksPath = .husky/_\n',
      ...Object.fromEntries(
        '_/pre-commit _/pre-push _/commit-msg pre-commit pre-push'.split(' ').map((name) => [`.husky/${name}`, '']),
      ),
    });
    const hooks = ['add', 'commit', 'ship'].map((name) => hooksRunBy([name], gitLayoutOf(project, home)));
    expect(hooks).toEqual([[], ['pre-commit'], ['pre-commit', 'pre-push']]);
  });
});

test.for([
  ['src/a.ts', undefined],
  ['.envrc.example', undefined],
  ['docs/HEAD', undefined],
  ['web/.VSCode/tasks.json', 'web/.VSCode'],
  ['.claude/a/.envrc', '.claude'],
  ['hooks/new', 'hooks'],
  ['team.ini', 'team.ini'],
  ['env.sh', 'env.sh'],
  ['check.sh', 'check.sh'],
  ['bin/ls', 'bin'],
  ['bare/HEAD', 'bare/HEAD'],
])('what runs by itself around %s is %s', ([name, found]) => {
  const { home, project, at } = homeWith({
    '.git/config': '[core]\nhooksPath = hooks\n[include]\npath = ../team.ini\n',
    '.envrc': '-> env.sh',
    '.husky/pre-commit': '-> ../check.sh',
    'bare/refs/a': '',
  });
  expect(autoRunFilesOf(project, home, [at('bin')]).around(at(name))).toBe(found && at(found));
});

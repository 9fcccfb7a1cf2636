// pnpm, bun and uv install a package as hard links into the user's store, which every other project shares. A write to such
// a file would change them all. A checkpoint does not look into these folders, so they are checked here.
import { basename, join } from 'node:path';
import { entryOf, listFolder } from '../approval/shell/disk.ts';

const pathsIn = (folder: string): string[] => (listFolder(folder) ?? []).map(({ name }) => join(folder, name));
const isShared = (file: string): boolean => (entryOf(file)?.nlink ?? 0) > 1;

/** `@scope+name@1.0.0` holds `node_modules/@scope/name`. */
function manifestIn(pnpmFolder: string): string {
  const name = /\/(@?[^/@]+)@[^/]*$/.exec(pnpmFolder)?.[1] ?? '';
  return join(pnpmFolder, 'node_modules', name.replace('+', '/'), 'package.json');
}

/** The project's folders of such packages. One file of each package is looked at, since all of them take too long. */
export function sharedPackageFolders(project: string): string[] {
  const modules = join(project, 'node_modules');
  const pnpm = join(modules, '.pnpm');
  const python = ['.venv', 'venv']
    .flatMap((name) => pathsIn(join(project, name, 'lib')))
    .map((folder) => join(folder, 'site-packages'));
  return [
    ...(pathsIn(pnpm).map(manifestIn).some(isShared) ? [pnpm] : []),
    // With pnpm these are links into its own folder.
    ...pathsIn(modules)
      .flatMap((path) => (basename(path).startsWith('@') ? pathsIn(path) : path))
      .filter((path) => entryOf(path)?.isDirectory() && isShared(join(path, 'package.json'))),
    ...python.filter((folder) =>
      pathsIn(folder).some((path) => path.endsWith('.dist-info') && isShared(join(path, 'METADATA'))),
    ),
  ];
}

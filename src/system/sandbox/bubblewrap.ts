// The command line that puts a program in a jail on Linux. Pure.
import { type Jail, type Layer, stacked } from './jail.ts';

/** bubblewrap takes its filter only from a descriptor. $0 is the filter, in printf's octal escapes. */
const WITH_FILTER = 'printf "$0" | "$@" 9<&0 </dev/null';

function mount(layer: Layer): string[] {
  const { path } = layer;
  switch (layer.access) {
    case 'read':
      return ['--ro-bind', path, path];
    case 'write':
      return ['--bind', path, path];
    case 'link':
      return ['--symlink', layer.target, path];
    case 'none':
      return layer.isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  }
}

/** The words to put before a program's own. `filter` is the seccomp program for scripts. */
export function bubblewrap(program: string, jail: Jail, filter: Buffer): string[] {
  const layers = stacked(jail);
  const mounts = layers.flatMap(mount);
  // Last, since deeper layers need their mount points made in these first.
  const seals = layers.flatMap((layer) =>
    layer.access === 'none' && layer.isFolder ? ['--remount-ro', layer.path] : [],
  );
  // Started by root, it would otherwise keep the power to unmount all of this.
  const powerless = ['--cap-drop', 'ALL'];
  if (jail.kind === 'command') return [program, ...powerless, '--dev-bind', '/', '/', ...mounts, ...seals, '--'];
  const escaped = [...filter].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return [
    ...['sh', '-c', WITH_FILTER, escaped, program, '--seccomp', '9', ...powerless],
    ...['--unshare-all', ...(jail.network ? ['--share-net'] : []), '--die-with-parent', '--new-session'],
    ...mounts,
    ...['--proc', '/proc', '--dev', '/dev', '--bind', jail.sharedMemory, '/dev/shm'],
    ...[...seals, '--remount-ro', '/dev', '--remount-ro', '/proc', '--remount-ro', '/'],
    ...['--chdir', jail.cwd, '--'],
  ];
}

// The command line that runs a program in a sandbox on Linux. Pure.
import { effectiveLayers, type Layer, type SandboxPolicy } from './policy.ts';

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
export function bubblewrap(program: string, policy: SandboxPolicy, filter: Buffer): string[] {
  const layers = effectiveLayers(policy);
  const mounts = layers.flatMap(mount);
  // Last, since deeper layers need their mount points made in these first.
  const remounts = layers.flatMap((layer) =>
    layer.access === 'none' && layer.isFolder ? ['--remount-ro', layer.path] : [],
  );
  // Started by root, it would otherwise keep the power to unmount all of this.
  const dropCapabilities = ['--cap-drop', 'ALL'];
  if (policy.kind === 'command')
    return [program, ...dropCapabilities, '--dev-bind', '/', '/', ...mounts, ...remounts, '--'];
  const escaped = [...filter].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return [
    ...['sh', '-c', WITH_FILTER, escaped, program, '--seccomp', '9', ...dropCapabilities],
    ...['--unshare-all', ...(policy.network ? ['--share-net'] : []), '--die-with-parent', '--new-session'],
    ...mounts,
    ...['--proc', '/proc', '--dev', '/dev', '--bind', policy.sharedMemory, '/dev/shm'],
    ...[...remounts, '--remount-ro', '/dev', '--remount-ro', '/proc', '--remount-ro', '/'],
    ...['--chdir', policy.cwd, '--'],
  ];
}

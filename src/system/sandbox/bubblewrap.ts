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
    case 'copy':
      return ['--ro-bind', layer.source, path];
    case 'private':
      return ['--tmpfs', path];
    case 'none':
      return layer.isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  }
}

/** Last, since deeper layers need their mount points made in these first. */
function remountsOf(layers: Layer[]): string[] {
  return layers.flatMap((layer) => (layer.access === 'none' && layer.isFolder ? ['--remount-ro', layer.path] : []));
}

/** The words to put before a program's own. `filter` is the seccomp program. */
export function bubblewrap(program: string, policy: SandboxPolicy, filter: Buffer): string[] {
  const layers = effectiveLayers(policy);
  const mounts = layers.flatMap(mount);
  const remounts = remountsOf(layers);
  // Started by root, it would otherwise keep the power to unmount all of this.
  const dropCapabilities = ['--cap-drop', 'ALL'];
  if (policy.kind === 'command') {
    // Root needs this one to map itself into a new user namespace. These mounts are locked in there.
    const kept = policy.nestsAsRoot ? ['--cap-add', 'CAP_SETFCAP'] : [];
    return [program, ...dropCapabilities, ...kept, '--dev-bind', '/', '/', ...mounts, ...remounts, '--'];
  }
  const escaped = [...filter].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  const withFilter = ['sh', '-c', WITH_FILTER, escaped];
  const isolated = (sharesNetwork: boolean): string[] => [
    ...[program, '--seccomp', '9', ...dropCapabilities],
    ...['--unshare-all', ...(sharesNetwork ? ['--share-net'] : [])],
  ];
  const readOnlySystem = ['--remount-ro', '/dev', '--remount-ro', '/proc', '--remount-ro', '/'];
  if (policy.kind === 'script') {
    return [
      ...[...withFilter, ...isolated(policy.network), '--die-with-parent', '--new-session', ...mounts],
      ...['--proc', '/proc', '--dev', '/dev', '--bind', policy.sharedMemory, '/dev/shm'],
      ...[...remounts, ...readOnlySystem, '--chdir', policy.cwd, '--'],
    ];
  }
  // A mount follows links, and a running process can put one in place of a folder of the project. So the restrictions
  // are mounted by a second bubblewrap inside the first, where a link leads only to what is open anyway.
  // It returns when the command does. Its process 1 lives as long as anything inside, in the caller's process group.
  return [
    ...[...withFilter, ...policy.network.enter, program, '--unshare-user'],
    // The second can mount a /proc of its own only over a whole one.
    ...[...mounts, '--dir', '/tmp', '--bind', '/proc', '/proc', '--dev', '/dev'],
    ...[...remounts, '--remount-ro', '/', '--chdir', '/', '--'],
    ...isolated(true),
    ...['--bind', '/', '/', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm'],
    ...[...policy.restrictions.flatMap(mount), ...remountsOf(policy.restrictions)],
    ...[...readOnlySystem, '--chdir', policy.cwd, '--'],
  ];
}

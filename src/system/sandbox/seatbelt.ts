// The command line that runs a program in a sandbox on macOS. In a profile, the last rule that matches applies. Pure.
import { effectiveLayers, type Layer, type SandboxPolicy } from './policy.ts';

const SCRIPT = [
  '(deny default)',
  '(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm file-read-metadata)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger"))',
  '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))',
  '(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
];

/** Internet addresses, and of the Unix sockets only the name resolver's. */
const NETWORK = [
  '(allow system-socket)',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.trustd.agent"))',
];

/** There is no network namespace, so a project's command reaches only its proxy. It may listen on this machine. */
function projectNetwork(proxyPort: number): string[] {
  return [
    '(allow system-socket)',
    `(allow network-outbound (remote ip "localhost:${proxyPort}"))`,
    '(allow network-bind network-inbound (local ip "localhost:*"))',
  ];
}

function baseOf(policy: SandboxPolicy): string[] {
  if (policy.kind === 'command') return ['(allow default)'];
  if (policy.kind === 'project') return [...SCRIPT, ...projectNetwork(policy.network.proxyPort)];
  return [...SCRIPT, ...(policy.network ? NETWORK : [])];
}

function rules({ access }: Layer, path: string): string[] {
  const below = `(subpath ${path})`;
  switch (access) {
    case 'read':
      return [`(allow file-read* ${below})`, `(deny file-write* ${below})`];
    case 'write':
      return [`(allow file-read* file-write* ${below})`, `(deny file-write-unlink (literal ${path}))`];
    case 'link':
      return [`(allow file-read* (literal ${path}))`];
    case 'private':
      return [];
    case 'copy':
    case 'none':
      // Its own entry stays visible, as the way to a deeper layer.
      return [
        `(deny file-read* file-write* network-outbound ${below})`,
        `(allow file-read-metadata (literal ${path}))`,
      ];
  }
}

/** The words to put before a program's own. Paths are parameters, so that no name can become part of the profile. */
export function seatbelt(program: string, policy: SandboxPolicy): string[] {
  const layers = [...effectiveLayers(policy), ...(policy.kind === 'project' ? policy.restrictions : [])];
  const profile = [
    '(version 1)',
    ...baseOf(policy),
    ...layers.flatMap((layer, index) => rules(layer, `(param "P${index}")`)),
  ];
  return [program, ...layers.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]), '-p', profile.join('\n'), '--'];
}

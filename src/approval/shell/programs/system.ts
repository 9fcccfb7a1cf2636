// Programs that show the state of the system. Forms that print an environment (`env`, `systemctl show`, `docker
// inspect`) or never end (`journalctl -f`, `free -s`) are left out on purpose.
import { hasFlag, type Options } from './options.ts';
import { type Programs, readOnly, subcommands } from './program.ts';

const noArguments = readOnly({});

/** BSD's `e` prints environments, and procps reads `-e` that way too if the options make no sense otherwise. */
function hidesEnvironments(options: Options): boolean {
  const { flags, operands, values } = options;
  if (values.some(({ word }) => /env/i.test(word))) return false;
  if (!flags.includes('-e')) return operands.every((word) => /^([acfjlmruvwxH]+|[\d,]+)$/.test(word));
  const letters = flags.filter((flag) => !/^--(sort|forest|no-headers?)$/.test(flag)).join('');
  const sensible = /^(-[eAwo])+$/.test(letters) || /^(-[eAwfFlL])+$/.test(letters);
  return sensible && operands.length === 0;
}

const LSOF_WORD = /^(-[nPt]*(i(TCP|UDP|tcp|udp)?(:\d+)?|p\d*)?|-sTCP:[A-Z]+|(tcp|udp)?:\d+|\d+)$/;

const SYSTEMCTL = `-alq -nt= --user --system --all --full --quiet --failed --plain --no-pager --no-legend --lines=
  --type= --state=`;
const units = readOnly({ flags: SYSTEMCTL, operands: ['text'] });

const DOCKER = { unlessSet: 'DOCKER_HOST DOCKER_CONTEXT' };
const dockerList = readOnly({
  ...DOCKER,
  flags: '-alqs -fn= --all --latest --quiet --size --no-trunc --digests --filter= --format= --last=',
  operands: ['text'],
});
const dockerLogs = readOnly({ ...DOCKER, flags: '-t -n= --timestamps --tail= --since= --until=', operands: ['text'] });
const dockerGroup = subcommands('', { ls: dockerList, list: dockerList });

export const SYSTEM: Programs = {
  whoami: noArguments,
  arch: noArguments,
  nproc: readOnly({ flags: '--all' }),
  id: readOnly({ flags: '-gGnru', operands: ['text'] }),
  groups: readOnly({ operands: ['text'] }),
  who: readOnly({ flags: '-abHqru' }),
  w: readOnly({ flags: '-hs' }),
  uname: readOnly({ flags: '-aimnoprsv --all' }),
  hostname: readOnly({ flags: '-sI' }),
  sw_vers: noArguments,
  lsb_release: readOnly({ flags: '-acdirs' }),
  locale: readOnly({ flags: '-a' }),
  date: readOnly({
    flags: '-uR -I[=] -dv= -r=list --utc --date= --iso-8601[=] --rfc-3339= --rfc-email',
    operands: ['text'],
    // Any other operand sets the clock.
    onlyIf: ({ operands }) => operands.every((word) => word.startsWith('+')),
  }),
  cal: readOnly({ flags: '-3y', operands: ['text'] }),
  which: readOnly({ flags: '-a', operands: ['text'] }),
  type: readOnly({ flags: '-apPt', operands: ['text'] }),
  uptime: readOnly({ flags: '-ps --pretty --since' }),
  free: readOnly({ flags: '-bghklmtw --human --mega --giga --si --total --wide' }),
  // It shows only the file system that a path is on, so `df -h /` does not read `/`.
  df: readOnly({
    flags:
      '-ahHiklmPT -Btx= --human-readable --inodes --local --total --print-type --output[=] --type= --exclude-type=',
    operands: ['text'],
  }),
  ps: readOnly({
    flags: '-aAcefFHjlLmrTwx -oCpuU= --sort= --pid= --ppid= --user= --forest --no-header --no-headers',
    operands: ['text'],
    unlessSet: 'PS_PERSONALITY CMD_ENV',
    onlyIf: hidesEnvironments,
  }),
  pgrep: readOnly({ flags: '-acfilnovx -uUP= --full --list-full --count --exact', operands: ['text'] }),
  pidof: readOnly({ flags: '-sx', operands: ['text'] }),
  pstree: readOnly({ flags: '-aAlnpsu', operands: ['text'] }),
  top: readOnly({
    flags: '-bcH -nop=',
    onlyIf: (options) =>
      hasFlag(options, '-b') &&
      hasFlag(options, '-n') &&
      options.values.every(({ flag, word }) => flag !== '-n' || /^[1-3]$/.test(word)),
  }),
  vmstat: readOnly({
    flags: '-adstw -S=',
    operands: ['text'],
    // With a delay and no count it never ends.
    onlyIf: ({ operands }) => /^([12] [1-5])?$/.test(operands.join(' ')),
  }),
  last: readOnly({ flags: '-aFiwx -NUM -n=', operands: ['text'] }),
  mount: noArguments,
  findmnt: readOnly({ flags: '-Dl -t=' }),
  timedatectl: subcommands('--no-pager', { '': noArguments, status: noArguments }),
  hostnamectl: subcommands('', { '': noArguments, status: noArguments }),
  ifconfig: readOnly({ flags: '-a' }),
  dpkg: ([action = '', ...names]) => /^-[lLs]$/.test(action) && names.every((name) => /^[\w*]/.test(name)),
  lscpu: readOnly({ flags: '-J' }),
  lsblk: readOnly({ flags: '-abdfJlmnp -o=' }),
  lsof: (args) => args.every((word) => LSOF_WORD.test(word)),
  ss: readOnly({ flags: '-46aeHilmnopstuwx' }),
  netstat: readOnly({ flags: '-46aeilnprstu' }),
  ip: (args) =>
    /^(-(4|6|s|br|brief) )*(a|addr|address|r|route|link|neigh)( (show|list)( dev)?( \w+)?)?$/.test(args.join(' ')),
  dmesg: readOnly({ flags: '-kTtx -l= --ctime --level=' }),
  'nvidia-smi': readOnly({ flags: '-L --query-gpu= --format=' }),
  systemctl: subcommands(SYSTEMCTL, {
    '': units,
    status: units,
    'is-active': units,
    'is-enabled': units,
    'is-failed': units,
    'is-system-running': units,
    'list-units': units,
    'list-unit-files': units,
    'list-timers': units,
    'list-sockets': units,
    'list-dependencies': units,
  }),
  journalctl: readOnly({
    flags: `-aeklqrx -NUM -bn[=] -gopStuU= --user --system --no-pager --reverse --quiet --utc --dmesg --no-hostname
      --disk-usage --list-boots --boot[=] --lines[=] --unit= --user-unit= --since= --until= --priority= --output=
      --grep= --identifier=`,
    operands: ['text'],
  }),
  docker: subcommands('-v --version', {
    '': noArguments,
    ps: dockerList,
    images: dockerList,
    version: dockerList,
    logs: dockerLogs,
    port: dockerList,
    stats: readOnly({
      ...DOCKER,
      flags: '-a --all --no-stream --format=',
      operands: ['text'],
      onlyIf: (options) => hasFlag(options, '--no-stream'),
    }),
    container: subcommands('', { ls: dockerList, ps: dockerList, logs: dockerLogs }),
    image: dockerGroup,
    volume: dockerGroup,
    network: dockerGroup,
    system: subcommands('', { df: readOnly({ ...DOCKER, flags: '-v' }) }),
  }),
};

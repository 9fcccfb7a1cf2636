// Programs other than git that cannot do their job inside the sandbox. Pure.
import { names } from '../names.ts';
import { defineFlags, hasFlag, parseOptions } from './options.ts';

export interface HostCommand {
  /** For a person to read, such as `docker` or `npm publish`. */
  name: string;
  /** False only if it is known to run none of the project's files. */
  mayRunProjectFiles: boolean;
}

/** Whether a call is known to run none of the project's files. */
type Check = (args: string[]) => boolean;

const always: Check = () => true;
const never: Check = () => false;

/** No word is a path, or the name of a file that could be installed or loaded. */
const namesNoFile: Check = (args) =>
  !args.some((word) => /^\.|\/|^file:|\.(deb|rpm|apk|snap|rb|plist|tgz|gz|zst|xz|zip|whl|gem|json|ya?ml)$/.test(word));

/** The first word is one of these. An option before it might name a file of settings. */
function startsWith(list: string): Check {
  const actions = names(list);
  return ([action = '']) => actions.has(action);
}

const CONTAINER_ACTIONS = startsWith(
  'ps images logs inspect info stats top stop kill rm rmi pull push tag login logout',
);
const containers: Check = (args) =>
  CONTAINER_ACTIONS(args) ||
  /^(container|image|volume|network|system) (ls|rm|prune|inspect|stop)\b/.test(args.join(' '));

/** Some forms check out or push by themselves, and git then runs hooks. */
const forge: Check = (args) =>
  (startsWith('pr mr issue release run workflow ci api auth search status label gist')(args) ||
    /^repo (view|list)\b/.test(args.join(' '))) &&
  !args.some((word) => /^(checkout|co|develop|-d|--delete-branch|--push)$/.test(word));

/** `-F`, `-o` and others can name a local program. */
const ssh: Check = (args) => args.every((word) => !word.startsWith('-') || /^-[46CnqrtTv]*[ilpP]?\d*$/.test(word));

const packages: Check = (args) =>
  namesNoFile(args) && !args.some((word) => /^(-[oc]|--(option|config|setopt)|(bundle|sh|ruby|irb)$)/.test(word));

const opensAddress: Check = (args) => args.every((word) => /^https?:\/\//.test(word));

function each(list: string, check: Check): [string, Check][] {
  return [...names(list)].map((name) => [name, check]);
}

/** The programs that need the host whatever they are asked to do. */
const ALWAYS = new Map([
  // What these two run is judged as a call of its own. A variable could make it load a file of the project.
  ...each('sudo doas', (args) => !args.some((word) => /^\w+=|^-[a-zA-Z]*[ARis]$|^--(shell|login)$/.test(word))),
  ...each('su pkexec run0 docker-compose podman-compose helm systemd-run at osascript sftp ssh-copy-id', never),
  ...each('docker podman nerdctl', containers),
  ...each(
    'kubectl',
    (args) =>
      /^(get|describe|logs|top|rollout|scale|delete)$/.test(args[0] ?? '') &&
      !args.some((word) => word.startsWith('--kubeconfig')),
  ),
  ...each('systemctl launchctl service', namesNoFile),
  ...each('pm2 supervisorctl', startsWith('list ls status logs show describe stop delete save flush')),
  ...each('crontab', (args) => /^-[lr]$/.test(args.join(' '))),
  ...each('ssh scp', ssh),
  ...each('gh glab', forge),
  ...each('apt apt-get aptitude dnf yum zypper pacman apk snap flatpak brew port', packages),
  ...each('pkill killall reboot shutdown poweroff journalctl notify-send', always),
  ...each('open xdg-open', opensAddress),
]);

const NODE_MANAGERS = names('npm pnpm yarn bun');
const NODE_CHANGES = names('install i add uninstall remove rm un update up upgrade');

/** Forms that use the user's account at a registry. */
const USES_ACCOUNT =
  /^((npm|pnpm|yarn|bun) (publish|unpublish|deprecate|login|logout|adduser|whoami)|yarn npm publish|(cargo|poetry|uv|pdm) publish|cargo login|twine upload|gem push)(?= |$)/;
/** Forms that install into the home. */
const INSTALLS_FOR_USER =
  /^((npm|pnpm|yarn|bun) link|yarn global (add|remove|upgrade)|(pipx|uv tool|cargo|gem) (install|uninstall|upgrade)|go install|rustup (install|update|default))(?= |$)/;

/** `undefined` if the call may work inside the sandbox. Pass only a call that is not read-only. */
export function hostCommandOf(program: string, args: string[]): HostCommand | undefined {
  if (/^(--version|--help|-V)$/.test(args.join(' '))) return undefined;
  const check = ALWAYS.get(program);
  if (check) return { name: program, mayRunProjectFiles: !check(args) };
  if (program === 'kill') return namesProcess(args) ? { name: program, mayRunProjectFiles: false } : undefined;
  if (program === 'rsync' && args.some((word) => /^[\w.@][\w.@-]*:/.test(word)))
    return { name: program, mayRunProjectFiles: true };
  return registryCommandOf(program, args);
}

/** A number is a process of the host. `$!` and `%1` are the line's own, and 0 is its own group. */
function namesProcess(args: string[]): boolean {
  const [first = ''] = args;
  if (/^-[lL]$/.test(first)) return false;
  const signalWords = /^(-[sn]|--signal)$/.test(first) ? 2 : Number(first.startsWith('-'));
  return args.slice(signalWords).some((word) => /^-?[1-9]\d*$/.test(word));
}

function registryCommandOf(program: string, args: string[]): HostCommand | undefined {
  if (/^python[\d.]*$/.test(program) && args[0] === '-m') {
    // Python looks for the module in the working folder first.
    const inner = registryCommandOf(args[1] ?? '', args.slice(2));
    return inner && { ...inner, mayRunProjectFiles: true };
  }
  const options = parseOptions(args, defineFlags('-Cw= --prefix= --registry= --workspace= --filter= --location='));
  if (hasFlag(options, '--dry-run --help')) return undefined;
  const [action = '', ...operands] = options.operands;
  const form = [program, ...options.operands].join(' ');
  const [named] = USES_ACCOUNT.exec(form) ?? INSTALLS_FOR_USER.exec(form) ?? [];
  if (named) return { name: named, mayRunProjectFiles: !/ (login|logout|adduser|whoami)$/.test(named) };
  if (/^pip[\d.]*$/.test(program) && action === 'install' && hasFlag(options, '--user'))
    return { name: 'pip install --user', mayRunProjectFiles: true };
  const global = hasFlag(options, '-g --global') || options.values.some(({ word }) => word === 'global');
  if (!NODE_MANAGERS.has(program) || !NODE_CHANGES.has(action) || !global) return undefined;
  // With no name it installs the project itself. Only npm ignores the project's settings for a global install.
  const fromRegistry = operands.length > 0 && namesNoFile(args.map((word) => word.replace(/^@[\w-]+\//, '')));
  return { name: `${program} ${action} -g`, mayRunProjectFiles: program !== 'npm' || !fromRegistry };
}

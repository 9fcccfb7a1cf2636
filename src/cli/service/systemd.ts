import { homedir } from 'node:os';
import { join } from 'node:path';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { findProgram, outputOf } from '../../system/programs.ts';
import { ALLOCATOR } from './environment.ts';
import { RESTART_SECONDS, runManagerCommand, type Service, type ServiceManager } from './manager.ts';

const NO_SYSTEMD = t(
  'This machine has no systemd. Have whatever starts its programs (Docker, runit, Task Scheduler) run "nodgate service run", or keep "nodgate start" in tmux.',
  '这台机器没有 systemd。请让它的进程管理工具（Docker、runit、任务计划程序）运行“nodgate service run”，或在 tmux 里运行“nodgate start”。',
);
const NO_USER_MANAGER = t(
  'systemd does not answer for your user. Log in as this user directly, not through su or sudo. On WSL, set systemd=true under [boot] in /etc/wsl.conf. In a container, make "nodgate service run" its command.',
  '连不上当前用户的 systemd。请直接以该用户登录，不要经过 su 或 sudo。WSL 需在 /etc/wsl.conf 的 [boot] 下设置 systemd=true；容器里请把“nodgate service run”设为启动命令。',
);

/** One word of a unit file, where `%` begins a specifier even inside quotes. */
function quoted(word: string): string {
  const escaped = word
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `"${escaped.replaceAll('%', '%%')}"`;
}

function unit({ command: [program = '', ...args], env }: Service): string {
  // `$` names a variable in the arguments, but not in the program's path or in Environment=.
  const words = [program, ...args.map((arg) => arg.replaceAll('$', () => '$$'))];
  return `# Written by "nodgate service install", which replaces it. Use "systemctl --user edit" for changes of your own.
[Unit]
Description=Nodgate

[Service]
ExecStart=${words.map(quoted).join(' ')}
${Object.entries({ ...env, ...ALLOCATOR })
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
# The gateway ends its own commands, and its jobs outlive it. One that runs out of memory does not take the gateway with it.
KillMode=process
OOMPolicy=continue
TimeoutStopSec=30

[Install]
WantedBy=default.target
`;
}

export function systemd(suffix: string, env: NodeJS.ProcessEnv): ServiceManager {
  const name = `nodgate${suffix}.service`;
  const systemctl = (...args: string[]): Promise<void> => runManagerCommand(['systemctl', '--user', ...args], env);
  const succeeds = async (...args: string[]): Promise<boolean> =>
    (await outputOf(['systemctl', '--user', ...args], env)) !== undefined;
  return {
    file: join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'systemd', 'user', name),
    definition: unit,
    assertUsable: async () => {
      if (!findProgram(['systemctl'], env)) throw new Problem(NO_SYSTEMD);
      if (!(await succeeds('show', '--property=Version'))) throw new Problem(NO_USER_MANAGER);
    },
    start: async () => {
      await systemctl('daemon-reload');
      await systemctl('enable', name);
      await systemctl('restart', name);
    },
    stop: async () => {
      if (await succeeds('is-active', name)) await systemctl('stop', name);
    },
    remove: async (deleteFile) => {
      await systemctl('disable', '--now', name);
      deleteFile();
      await systemctl('daemon-reload');
    },
    keepAfterLogout: async () => {
      const user = String(process.getuid?.());
      const loginctl = (...args: string[]): Promise<string | undefined> => outputOf(['loginctl', ...args], env);
      if ((await loginctl('show-user', user, '--property=Linger'))?.trim() === 'Linger=yes') return undefined;
      if ((await loginctl('--no-ask-password', 'enable-linger', user)) !== undefined) return undefined;
      return t(
        `⚠️ It will stop when you log out, and not start at boot, until you run: sudo loginctl enable-linger ${user}`,
        `⚠️ 目前注销后服务会停止，开机也不会自动启动。请运行：sudo loginctl enable-linger ${user}`,
      );
    },
    outputCommand: () => `journalctl --user -u ${name} -n 30`,
  };
}

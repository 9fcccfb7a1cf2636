import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { shellWord } from '../../system/command-line.ts';
import { serviceOutputPath } from '../../system/log.ts';
import { outputOf } from '../../system/programs.ts';
import { RESTART_SECONDS, runManagerCommand, type Service, type ServiceManager } from './manager.ts';

const STOP_SECONDS = 30;

const NO_DESKTOP = t(
  "This user is not logged in at the Mac's screen, where launchd runs a user's services. Log in there, and run this again.",
  '当前用户没有登录 Mac 的桌面，而 launchd 只在桌面会话里运行用户的服务。请登录桌面后再试。',
);
const WHILE_LOGGED_IN = t(
  'macOS runs it while you are logged in, also with the screen locked. After a reboot it starts when you log in.',
  'macOS 只在你登录期间运行它（锁屏不影响）。重启后，登录即自动启动。',
);

function element(tag: 'key' | 'string', value: string): string {
  return `<${tag}>${value.replace(/[&<>\r]/g, (special) => `&#${special.charCodeAt(0)};`)}</${tag}>`;
}

function plist(label: string, { home, command, env }: Service): string {
  const output = element('string', serviceOutputPath(join(home, 'logs')));
  const variables = Object.entries(env).map(([name, value]) => element('key', name) + element('string', value));
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${element('string', label)}
  <key>ProgramArguments</key>
  <array>
    ${command.map((word) => element('string', word)).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>WorkingDirectory</key>${element('string', env.HOME ?? '/')}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>${output}
  <key>StandardErrorPath</key>${output}
</dict>
</plist>
`;
}

export function launchd(suffix: string, env: NodeJS.ProcessEnv): ServiceManager {
  const label = `local.nodgate${suffix}`;
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${label}`;
  const file = join(env.HOME || homedir(), 'Library', 'LaunchAgents', `${label}.plist`);
  const exists = async (what: string): Promise<boolean> =>
    (await outputOf(['launchctl', 'print', what], env)) !== undefined;
  return {
    file,
    definition: (service) => plist(label, service),
    assertUsable: async () => {
      if (!(await exists(domain))) throw new Problem(NO_DESKTOP);
    },
    start: async () => {
      await runManagerCommand(['launchctl', 'enable', target], env);
      await runManagerCommand(['launchctl', 'bootstrap', domain, file], env);
    },
    stop: async () => {
      if (!(await exists(target))) return;
      // It can return, even with an error, while the job is still ending. Until it has ended, a bootstrap fails.
      await outputOf(['launchctl', 'bootout', target], env);
      for (const deadline = Date.now() + (STOP_SECONDS + 5) * 1000; await exists(target); await sleep(200)) {
        if (Date.now() > deadline) return runManagerCommand(['launchctl', 'bootout', target], env);
      }
    },
    remove: async (deleteFile) => deleteFile(),
    keepAfterLogout: async () => WHILE_LOGGED_IN,
    outputCommand: (home) => `tail ${shellWord(serviceOutputPath(join(home, 'logs')))}`,
  };
}

import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isLocalChannel } from '../channels/list.ts';
import { replaceText } from '../config/files.ts';
import { homePath, openHome } from '../config/home.ts';
import { ConfigStore } from '../config/store.ts';
import { type GatewayStatus, gatewayStatus } from '../gateway/control.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, t } from '../i18n/text.ts';
import { logPath } from '../system/log.ts';
import { realPath, tildePath } from '../system/paths.ts';
import { say } from './output.ts';
import { keepAwakeProblem } from './service/awake.ts';
import { removeEnvironment, saveConfigVariables, saveEnvironment } from './service/environment.ts';
import { launchd } from './service/launchd.ts';
import { type ServiceManager, suffixOf } from './service/manager.ts';
import { systemd } from './service/systemd.ts';
import { connectorLine } from './status.ts';

const START_TIMEOUT_MS = 20_000;
const CONNECT_TIMEOUT_MS = 5000;
const PACKAGE_CACHE = /[\\/](_npx|dlx(-\w+)?|bunx-[^\\/]+)[\\/]/;

const USAGE = t(
  'Usage: nodgate service install [--keep-awake]\n       nodgate service uninstall',
  '用法：nodgate service install [--keep-awake]\n      nodgate service uninstall',
);
const FROM_A_CACHE = t(
  'This Nodgate runs from a package cache (npx), which can be emptied at any time. Run "npm install && npm link" in a clone, then "nodgate service install".',
  '当前的 Nodgate 来自包缓存（npx），随时可能被清除。请先在克隆的仓库里运行“npm install && npm link”，再运行“nodgate service install”。',
);
const NO_CHANNEL = t(
  'No chat app is set up yet. Add one with "nodgate init", or talk to it with "nodgate chat".',
  '还没有配置聊天应用。可以用“nodgate init”添加，或用“nodgate chat”对话。',
);

function managerFor(home: string): ServiceManager {
  return (process.platform === 'darwin' ? launchd : systemd)(suffixOf(home), process.env);
}

/** Waits for a gateway to answer, and then briefly for its channels, so that a wrong token shows at once. */
async function waitForGateway(home: string): Promise<GatewayStatus | undefined> {
  let deadline = Date.now() + START_TIMEOUT_MS;
  for (; ; await sleep(200)) {
    const gateway = await gatewayStatus(home).catch(() => undefined);
    if (gateway) deadline = Math.min(deadline, Date.now() + CONNECT_TIMEOUT_MS);
    if (Date.now() > deadline || gateway?.connectors.every(({ state }) => state !== 'connecting')) return gateway;
  }
}

async function reportStartup(home: string, manager: ServiceManager): Promise<void> {
  const gateway = await waitForGateway(home);
  const log = tildePath(logPath(join(home, 'logs')));
  if (!gateway) {
    throw new Problem(
      t(
        `The service is installed, but the gateway has not come up. See why with "${manager.outputCommand(home)}", and in ${log}.`,
        `服务已安装，但网关没有启动。请用“${manager.outputCommand(home)}”或在 ${log} 里查看原因。`,
      ),
    );
  }
  const channels = gateway.connectors.filter(({ kind, name }) => kind === 'channel' && !isLocalChannel(name));
  await say(
    joined([
      t(`Nodgate is running as a service (pid ${gateway.pid}).`, `Nodgate 已作为服务运行（进程 ${gateway.pid}）。`),
      ...(channels.length > 0 ? channels.map(connectorLine) : [NO_CHANNEL]),
      t(`Check on it with "nodgate status". Log: ${log}`, `可用“nodgate status”查看状态。日志：${log}`),
    ]),
  );
}

async function install(keepAwake: boolean): Promise<number> {
  const script = realpathSync(process.argv[1] ?? '');
  if (PACKAGE_CACHE.test(script)) throw new Problem(FROM_A_CACHE);
  const home = openHome(process.env);
  const manager = managerFor(home);
  await manager.assertUsable();
  // Throws if the config is broken, while an earlier service is still untouched.
  new ConfigStore(home, process.env).close();

  const command = [process.execPath, script, 'service', 'run', ...(keepAwake ? ['--keep-awake'] : [])];
  const definition = manager.definition({ home, command, env: saveEnvironment(home, process.env) });
  for (const note of saveConfigVariables(home, process.env)) await say(note);
  mkdirSync(join(home, 'logs'), { recursive: true, mode: 0o700 });
  mkdirSync(dirname(manager.file), { recursive: true });
  if (existsSync(manager.file)) await manager.stop();
  replaceText(manager.file, definition);
  const inTerminal = await gatewayStatus(home).catch(() => undefined);
  await manager.start();
  await say(t(`Installed ${tildePath(manager.file)}.`, `已安装 ${tildePath(manager.file)}。`));
  for (const note of [await manager.keepAfterLogout(), keepAwake && (await keepAwakeProblem(process.env))]) {
    if (note) await say(note);
  }

  if (!inTerminal) await reportStartup(home, manager);
  else {
    await say(
      t(
        `A gateway is already running outside the service (pid ${inTerminal.pid}). Stop it with Ctrl+C in its terminal, and the service takes over within seconds.`,
        `已有一个网关在服务之外运行（进程 ${inTerminal.pid}）。请在它的终端里按 Ctrl+C 停止，服务会在几秒内接手。`,
      ),
    );
  }
  return 0;
}

async function uninstall(): Promise<number> {
  const home = realPath(homePath(process.env), '/');
  const manager = managerFor(home);
  const shown = tildePath(home);
  if (!existsSync(manager.file)) {
    await say(t(`No service is installed for ${shown}.`, `${shown} 没有安装服务。`));
    return 0;
  }
  await manager.assertUsable();
  await manager.stop();
  await manager.remove(() => rmSync(manager.file, { force: true }));
  removeEnvironment(home);
  await say(
    t(`The service is stopped and removed. Your data stays in ${shown}.`, `服务已停止并移除，数据仍保留在 ${shown}。`),
  );
  return 0;
}

export async function service([action, ...args]: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { 'keep-awake': { type: 'boolean' } } });
  const keepAwake = values['keep-awake'] === true;
  if (action === 'install') return install(keepAwake);
  if (action === 'uninstall' && !keepAwake) return uninstall();
  if (action === 'run') return (await import('./service/run.ts')).run(keepAwake);
  throw new Problem(USAGE);
}

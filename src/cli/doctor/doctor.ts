// `nodgate doctor`: one line for each finding. It changes nothing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_IN_ENGINE, defaultEngine } from '../../agent/engines.ts';
import { SETUPS } from '../../channels/setups.ts';
import { checkChannel } from '../../checks/channel.ts';
import { type Finding, fault, faultOf, note, ok, printable, warning } from '../../checks/finding.ts';
import { checkKey, modelsIn } from '../../checks/provider.ts';
import { homePath } from '../../config/home.ts';
import { type Config, channelsOf } from '../../config/schema.ts';
import { Secrets, secretsInEnvironment } from '../../config/secrets.ts';
import { ConfigStore } from '../../config/store.ts';
import { enginesAtHand } from '../../features/engines/definitions.ts';
import { type GatewayStatus, gatewayStatus } from '../../gateway/control.ts';
import { textOf } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { checkEngine } from '../checks/engine.ts';
import { languageIn } from '../output.ts';
import { watchClock } from './clock.ts';
import { checkDatabase, checkDisk, checkOwners, checkPermissions, checkSandbox, checkWorkspaces } from './machine.ts';
import { printMarked } from './marks.ts';
import { checkProxies } from './proxies.ts';

type Line = Finding & { topic: Text };

const MODEL = t('Model', '模型');

/** A check that throws is a finding too, and does not stop the others. */
async function runCheck(topic: Text, check: () => Finding | Finding[] | Promise<Finding | Finding[]>): Promise<Line[]> {
  try {
    return [await check()].flat().map((finding) => ({ ...finding, topic }));
  } catch (error) {
    return [{ ...faultOf(error), topic }];
  }
}

function openConfig(home: string): { store?: ConfigStore; findings: Finding[] } {
  const path = join(home, 'config.json');
  try {
    const store = new ConfigStore(home, process.env);
    const valid = ok(t(`${tildePath(path)} is valid.`, `${tildePath(path)} 没有问题。`));
    const missing = note(
      t('There is no config.json. "nodgate init" writes one.', '还没有 config.json，可用“nodgate init”生成。'),
    );
    return { store, findings: [existsSync(path) ? valid : missing] };
  } catch (error) {
    const { en, zh } = textOf(error);
    const faults = en.split('\n').map((line, at) => fault(t(line, zh.split('\n')[at] ?? line)));
    const rest = t(
      `Correct ${tildePath(path)}, then run this again to check keys and folders too.`,
      `请修正 ${tildePath(path)}，然后再运行一次，以检查密钥和文件夹。`,
    );
    return { findings: [...faults, note(rest)] };
  }
}

/** Those that are installed or that the config counts on. */
function enginesToCheck(config: Config, home: string): string[] {
  const chosen = [config.defaults, ...Object.values(config.agents)].flatMap((settings) => settings?.engine ?? []);
  const atHand = enginesAtHand(config, home).map(({ name }) => name);
  return [...new Set([...chosen, ...atHand])].filter((name) => name !== BUILT_IN_ENGINE);
}

function checkDefaultModel(config: Config): Finding[] {
  const providers = Object.keys(config.providers).map((name) => name.toLowerCase());
  const { model = '' } = config.defaults;
  const [, provider] = /^([^/]+)\//.exec(model.toLowerCase()) ?? [];
  if (provider && !providers.includes(provider) && !('model' in modelsIn(config).resolve(model)))
    return [
      fault(
        t(
          `defaults.model is ${model}, but no provider has that name. Pick a model with "nodgate init".`,
          `defaults.model 是 ${model}，但没有配置这个服务商。请用“nodgate init”重新选择。`,
        ),
      ),
    ];
  if (providers.length > 0 || defaultEngine(config)) return [];
  return [
    warning(
      t(
        'There is none, so only the practice model answers. Add one with "nodgate init".',
        '尚未配置，目前只有练习模型。请用“nodgate init”添加。',
      ),
    ),
  ];
}

/** Uses the running gateway's state where it has one. A channel that it has not connected is tested here. */
async function checkChannels(home: string, config: Config | undefined): Promise<Line[]> {
  let connectors: GatewayStatus['connectors'] = [];
  const gateway = await runCheck(t('Gateway', '网关'), async () => {
    const status = await gatewayStatus(home);
    if (!status)
      return note(t('It is not running. Start it with "nodgate start".', '没有在运行。可用“nodgate start”启动。'));
    connectors = status.connectors;
    return ok(t(`It is running (process ${status.pid}).`, `正在运行（进程 ${status.pid}）。`));
  });
  const lines = await Promise.all(
    [...SETUPS].map(([channel, { name }]) =>
      runCheck(name, () => {
        const known = connectors.find((each) => each.kind === 'channel' && each.name === channel);
        if (known?.state === 'up') return ok(t('The gateway is connected.', '网关已连接。'));
        if (known?.reason) return fault(known.reason);
        return config && channelsOf(config)[channel] ? checkChannel(config, channel) : [];
      }),
    ),
  );
  const none = note(
    t(
      'There is none, so only the terminal can chat. Add one with "nodgate init".',
      '尚未配置，目前只能在终端里对话。可用“nodgate init”添加。',
    ),
  );
  const channels = config && lines.flat().length === 0 ? [{ ...none, topic: t('Chat app', '聊天应用') }] : lines.flat();
  return [...gateway, ...channels];
}

function summaryOf(lines: Line[]): Text {
  const [faults, warnings] = ['fault', 'warning'].map((level) => lines.filter((line) => line.level === level).length);
  if (!faults && !warnings) return t('Nothing is wrong.', '一切正常。');
  return t(`Faults: ${faults}. Warnings: ${warnings}.`, `${faults} 个故障，${warnings} 个警告。`);
}

export async function doctor(): Promise<number> {
  const { env } = process;
  const home = homePath(env);
  const { store, findings } = openConfig(home);
  const config = store?.current;
  const secrets = store?.secrets ?? new Secrets();
  secrets.learn(secretsInEnvironment(env));
  const clock = watchClock();

  // These are synchronous, so they finish before the network checks' deadlines begin.
  const local = [
    runCheck(t('Owner', '所有者'), () => (config ? checkOwners(home, config) : [])),
    runCheck(t('Project folder', '项目文件夹'), () => (config ? checkWorkspaces(config) : [])),
    runCheck(t('Sandbox', '沙箱'), () => checkSandbox(config, env)),
    runCheck(t('Permissions', '文件权限'), () => checkPermissions(home)),
    runCheck(t('Database', '数据库'), () => checkDatabase(home)),
    runCheck(t('Disk', '磁盘'), () => checkDisk(home)),
  ];
  const first = await Promise.all([
    runCheck(t('Config', '配置'), () => findings),
    runCheck(MODEL, () => (config ? checkDefaultModel(config) : [])),
    ...Object.entries(config?.providers ?? {}).map(([name, settings]) =>
      runCheck(joined([MODEL, verbatim(name)], ' '), () => (config ? checkKey(config, name, settings) : [])),
    ),
    ...(store
      ? enginesToCheck(store.current, home).map((name) =>
          runCheck(t('Engine', '引擎'), () => checkEngine(store, home, name)),
        )
      : []),
    checkChannels(home, config),
    runCheck(t('Proxy', '代理'), () => checkProxies(config, env)),
  ]);
  const lines = [...first, await runCheck(t('Clock', '时钟'), clock), ...(await Promise.all(local))].flat();

  const language = languageIn(config);
  for (const { level, topic, text } of lines)
    printMarked(level, printable(topic[language] + t(': ', '：')[language] + text[language], secrets));
  console.log(`\n${summaryOf(lines)[language]}`);
  return lines.some(({ level }) => level === 'fault') ? 1 : 0;
}

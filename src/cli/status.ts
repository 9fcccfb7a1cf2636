import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { signInTexts } from '../channels/web/access.ts';
import { consoleAddressPath } from '../channels/web/paths.ts';
import { readText } from '../config/files.ts';
import { homePath } from '../config/home.ts';
import { ConfigStore } from '../config/store.ts';
import { type GatewayStatus, gatewayStatus } from '../gateway/control.ts';
import { dollars, duration } from '../i18n/format.ts';
import { revealed } from '../i18n/markdown.ts';
import { textOf } from '../i18n/problem.ts';
import { both, joined, type Text, t, verbatim } from '../i18n/text.ts';
import { asStorageFault } from '../store/faults.ts';
import { versionOf } from '../store/migrations.ts';
import { logPath } from '../system/log.ts';
import { tildePath } from '../system/paths.ts';
import { databasePath, readDatabase } from './checks/database.ts';
import { say } from './output.ts';

/** 3 is what `systemctl status` and init scripts give for a service that is not running. */
const EXIT_CODES = { ok: 0, degraded: 1, unresponsive: 2, stopped: 3 } as const;

const STATES = {
  up: { mark: '🟢', word: t('up', '正常') },
  idle: { mark: '⚪', word: t('no fault known', '未发现故障') },
  connecting: { mark: '🟡', word: t('connecting', '连接中') },
  down: { mark: '🔴', word: t('down', '中断') },
};
const KINDS: Record<string, string> = {
  storage: '存储',
  program: '程序',
  channel: '渠道',
  provider: '模型服务',
  'group robot': '群机器人',
  plugin: '插件',
  'MCP server': 'MCP 服务',
};

interface StatusReport {
  state: keyof typeof EXIT_CODES;
  problems: Text[];
  gateway?: GatewayStatus;
}

/** Why the config cannot be loaded, if it cannot. */
export function configProblem(home: string, env: NodeJS.ProcessEnv): Text | undefined {
  try {
    new ConfigStore(home, env).close();
    return undefined;
  } catch (error) {
    return textOf(error);
  }
}

/** Why the database cannot be opened, if it cannot. */
function databaseProblem(home: string): Text | undefined {
  const path = databasePath(home);
  try {
    readDatabase(home, versionOf);
    return undefined;
  } catch (error) {
    return textOf(asStorageFault(error, path));
  }
}

async function readStatus(home: string): Promise<StatusReport> {
  try {
    const gateway = await gatewayStatus(home);
    if (!gateway) {
      const problems = [configProblem(home, process.env), databaseProblem(home)];
      return { state: 'stopped', problems: problems.flatMap((problem) => problem ?? []) };
    }
    const isHealthy =
      gateway.connectors.every(({ state }) => state !== 'down') &&
      // Messages held for the terminal only wait for someone to open it. That is not a fault.
      gateway.undelivered.every(({ channel }) => channel === 'terminal');
    return { state: isHealthy ? 'ok' : 'degraded', problems: [], gateway };
  } catch (error) {
    return { state: 'unresponsive', problems: [textOf(error)] };
  }
}

/** A reason can quote a server, so control characters in it must not reach the terminal. */
function oneLine(text: Text): Text {
  return both((language) => revealed(text[language].replace(/\s+/g, ' ')));
}

export function connectorLine({ kind, name, state, reason }: GatewayStatus['connectors'][number]): Text {
  const { mark, word } = STATES[state];
  const head = t(`${mark} ${kind} ${name}: ${word.en}`, `${mark} ${KINDS[kind] ?? kind} ${name}：${word.zh}`);
  return oneLine(joined([head, reason], ' · '));
}

function undeliveredLine({ channel, chat, count, state, reason }: GatewayStatus['undelivered'][number]): Text {
  const where = `${channel} ${chat}`;
  const head =
    state === 'held'
      ? t(`⏳ ${count} held for ${where}`, `⏳ 发往 ${where} 的 ${count} 条消息在等待发送`)
      : t(`❌ ${count} undelivered to ${where}`, `❌ 发往 ${where} 的 ${count} 条消息未送达`);
  return oneLine(joined([head, reason], ' · '));
}

/** The token opens the console, so it is shown only on a terminal, never to a pipe or a file. */
function consoleLine(home: string): Text | false {
  const address = readText(consoleAddressPath(home)).trim();
  return !!address && signInTexts(home, address)[process.stdout.isTTY ? 1 : 0];
}

function runningText(home: string, gateway: GatewayStatus): Text {
  const { version, pid, turns, openCards } = gateway;
  const since = duration(gateway.uptimeSeconds * 1000);
  const today = dollars(gateway.todayUsd);
  const blocks = [
    [
      t(
        `Nodgate ${version} has been running for ${since.en} (pid ${pid}).`,
        `Nodgate ${version} 已运行 ${since.zh}（进程 ${pid}）。`,
      ),
    ],
    [...gateway.connectors.map(connectorLine), ...gateway.undelivered.map(undeliveredLine)],
    [
      t(
        `Tasks: ${turns.running} running, ${turns.waiting} waiting, ${turns.paused} paused`,
        `任务：${turns.running} 个进行中，${turns.waiting} 个等待中，${turns.paused} 个已暂停`,
      ),
      t(`Open cards: ${openCards}`, `待处理卡片：${openCards} 张`),
      t(`Spent today: ${today}`, `今日花费：${today}`),
      consoleLine(home),
    ],
  ];
  return joined(
    blocks.filter((lines) => lines.length > 0).map((lines) => joined(lines)),
    '\n\n',
  );
}

function statusText(home: string, { state, problems, gateway }: StatusReport): Text {
  const log = tildePath(logPath(join(home, 'logs')));
  const logLine = t(`Log: ${log}`, `日志：${log}`);
  if (gateway) return joined([runningText(home, gateway), logLine]);
  if (state === 'unresponsive') return joined([...problems, logLine]);
  return joined([
    t(`Nodgate is not running for ${tildePath(home)}.`, `${tildePath(home)} 的 Nodgate 没有在运行。`),
    problems.length > 0
      ? joined([t('It cannot start until this is fixed:', '修正以下问题后才能启动：'), ...problems])
      : t(
          'Run "nodgate start", or "nodgate service install" to keep it running.',
          '请运行“nodgate start”；要让它常驻后台，请运行“nodgate service install”。',
        ),
    logLine,
  ]);
}

/** Every key is there in every state, and texts are in English, so that a monitor can rely on them. */
function asJson(home: string, { state, problems, gateway }: StatusReport): string {
  const count = (wanted: string): number | null =>
    gateway?.undelivered.reduce((sum, each) => sum + (each.state === wanted ? each.count : 0), 0) ?? null;
  const report = {
    state,
    home,
    problems: problems.map(({ en }) => en),
    version: gateway?.version ?? null,
    pid: gateway?.pid ?? null,
    uptimeSeconds: gateway?.uptimeSeconds ?? null,
    connectors: gateway?.connectors.map((each) => ({ ...each, reason: each.reason?.en ?? null })) ?? [],
    heldMessages: count('held'),
    failedMessages: count('failed'),
    undelivered: gateway?.undelivered.map((each) => ({ ...each, reason: each.reason.en })) ?? [],
    openCards: gateway?.openCards ?? null,
    turns: gateway?.turns ?? null,
    todayUsd: gateway?.todayUsd ?? null,
  };
  return JSON.stringify(report, null, 2);
}

export async function status(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
  const home = homePath(process.env);
  const report = await readStatus(home);
  await say(values.json ? verbatim(asJson(home, report)) : statusText(home, report));
  return EXIT_CODES[report.state];
}

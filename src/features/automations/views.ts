// How automations look to a person: on a card, in a list and in a notice. Pure.
import { MODE_NAMES } from '../../agent/labels.ts';
import type { AutomationPermissions } from '../../agent/sessions/session.ts';
import { hostsIn } from '../../approval/address-sources.ts';
import { dollars } from '../../i18n/format.ts';
import { code, fenced, plain, plainText } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Action, Outgoing } from '../../outbox/message.ts';
import { tildePath } from '../../system/paths.ts';
import type { Preview } from '../../tools/contract.ts';
import type { Automation, AutomationSpec } from './automations.ts';
import { cronText } from './cron-text.ts';
import type { Run, RunState } from './runs.ts';
import { formatDateTime, type Trigger } from './trigger.ts';

export const ACTION_LABELS = {
  run: t('Run now', '立即运行'),
  pause: t('Pause', '暂停'),
  resume: t('Resume', '恢复'),
  delete: t('Delete', '删除'),
};

export type ScheduleAction = keyof typeof ACTION_LABELS;

const RUN_STATES: Record<RunState, Text> = {
  queued: t('⏳ waiting', '⏳ 排队中'),
  running: t('▶️ running', '▶️ 运行中'),
  done: t('✅ done', '✅ 完成'),
  silent: t('✅ nothing to report', '✅ 无需汇报'),
  failed: t('❌ failed', '❌ 失败'),
  stopped: t('⏹ stopped', '⏹ 已中止'),
  skipped: t('⏭ skipped: the last run had not ended', '⏭ 已跳过：上一次还没结束'),
};

const UNITS: [seconds: number, name: Text][] = [
  [86_400, t('d', '天')],
  [3600, t('h', '小时')],
  [60, t('min', '分钟')],
];

/** Gives the exact interval. `duration` would round it. */
function everyText(seconds: number): Text {
  const [size, unit] = UNITS.find(([each]) => seconds % each === 0) ?? [1, t('s', '秒')];
  return t(`every ${seconds / size} ${unit.en}`, `每 ${seconds / size} ${unit.zh}`);
}

export function triggerText(trigger: Trigger): Text {
  if (trigger.kind === 'cron') return cronText(trigger.pattern) ?? verbatim(`cron ${code(trigger.pattern)}`);
  if (trigger.kind === 'interval') return everyText(trigger.ms / 1000);
  return trigger.kind === 'once' ? t('once', '仅一次') : t('on a webhook call', '由 Webhook 触发');
}

export function nextRunText(at: number, zone: string): Text {
  return t(
    `Next run: ${formatDateTime(at, zone)} (${plain(zone)})`,
    `下次运行：${formatDateTime(at, zone)}（${plain(zone)}）`,
  );
}

const ACCESS = {
  sandbox: t('Its commands run in a sandbox.', '它的命令在沙箱中运行。'),
  full: t(
    '⚠️ **Full access**: no sandbox, and its commands may run project files that were changed unasked.',
    '⚠️ **完全访问**：不在沙箱中，它的命令可能运行未经询问就被修改过的项目文件。',
  ),
};

function permissionLines(
  { agent, mode, workspace, folders, commands, access, sites = [] }: AutomationPermissions,
  task: string,
): Text[] {
  const hosts = hostsIn(task).map(code).join(', ');
  const shown = (path: string): Text => verbatim(code(tildePath(path)));
  const folderTexts = [
    workspace
      ? joined([shown(workspace), t(' (working folder)', '（工作文件夹）')], '')
      : t('its own', '它自己的文件夹'),
    ...folders.map(({ path, readOnly }) => joined([shown(path), readOnly && t(' (read-only)', '（只读）')], '')),
  ];
  const agentText = agent === undefined ? t('default', '默认') : verbatim(code(agent));
  return [
    t(`Agent: ${agentText.en} · Mode: ${MODE_NAMES[mode].en}`, `助手：${agentText.zh} · 模式：${MODE_NAMES[mode].zh}`),
    joined([t('Folders: ', '文件夹：'), joined(folderTexts, ', ')], ''),
    ...(hosts ? [t(`Sites that it opens unasked: ${hosts}`, `可直接访问的网站：${hosts}`)] : []),
    ...(access ? [ACCESS[access]] : []),
    ...(sites.length > 0
      ? [t(`They connect unasked to: ${sites.map(code).join(', ')}`, `命令可直接连接：${sites.map(code).join('、')}`)]
      : []),
    mode === 'full-auto'
      ? t('**Any command runs unasked.**', '**任何命令都不经询问直接执行。**')
      : commands.length > 0
        ? t('These commands run unasked:', '以下命令不经询问直接执行：')
        : t('No command is approved in advance.', '没有预先批准的命令。'),
    ...commands.map((command) => verbatim(fenced(command, 'sh'))),
  ];
}

/** Everything that the owner approves, for the card. */
export function previewOf({ name, trigger, zone, job }: AutomationSpec, nextAt: number | undefined): Preview {
  return {
    block: { language: '', text: job.text },
    lines: [
      joined([name !== job.text && verbatim(`**${plain(name)}**`), triggerText(trigger)], ' · '),
      ...(nextAt === undefined ? [] : [nextRunText(nextAt, zone)]),
      ...(job.kind === 'task' ? permissionLines(job.charter, job.text) : []),
    ],
  };
}

export function summaryOf({ code: id, name, trigger, state, dueAt, zone }: Automation): Text {
  const status = { active: undefined, paused: t('⏸ paused', '⏸ 已暂停'), finished: t('finished', '已结束') }[state];
  return joined([
    joined([verbatim(`${code(id)} **${plain(name)}**`), triggerText(trigger), status], ' · '),
    dueAt !== null && nextRunText(dueAt, zone),
  ]);
}

export function jobText({ job }: Automation): Text {
  return joined([verbatim(fenced(job.text)), ...(job.kind === 'task' ? permissionLines(job.charter, job.text) : [])]);
}

export function detailsOf(automation: Automation): Text {
  return joined([summaryOf(automation), jobText(automation)]);
}

/** A successful run is shown as done only after its message was delivered. */
function stateText({ state, held, undelivered }: Run): Text {
  if (state !== 'done' && state !== 'silent') return RUN_STATES[state];
  if (undelivered) return joined([t('❌ failed: not delivered', '❌ 失败：未送达'), plainText(undelivered)], ' · ');
  return held ? t('⏳ held: not delivered yet', '⏳ 等待发送，尚未送达') : RUN_STATES[state];
}

export function runText(run: Run, zone: string): Text {
  const { at, late, usd, gist, sessionCode } = run;
  const parts = [verbatim(formatDateTime(at, zone)), stateText(run), late === 1 && t('late', '补跑')];
  const extras = [usd > 0 && dollars(usd), sessionCode && code(sessionCode), plain(gist)];
  return joined([...parts, ...extras.map((extra) => !!extra && verbatim(extra))], ' · ');
}

export function button(action: ScheduleAction, { code: id }: Automation): Action {
  return { label: ACTION_LABELS[action], command: `/schedules ${action} ${id}` };
}

export function historyButton({ code: id }: Automation): Action {
  return { label: t('History', '运行记录'), command: `/schedules history ${id}` };
}

export function pausedNotice(automation: Automation, why: Text): Outgoing {
  const name = plain(automation.name);
  return {
    text: joined([t(`⏸ **${name}** has been paused.`, `⏸ **${name}** 已暂停。`), plainText(why)]),
    buttons: [[button('resume', automation), historyButton(automation)]],
  };
}

export function tokenNotice(name: string, url: string, token: string): Outgoing {
  const example = fenced(`curl ${url} -H 'Authorization: Bearer ${token}' -d 'hello'`, 'sh');
  return {
    text: t(
      `🔑 The webhook for **${plain(name)}**. Its token is shown only this once.\n${example}`,
      `🔑 **${plain(name)}** 的 Webhook。令牌只显示这一次。\n${example}`,
    ),
  };
}

// How automations look to a person: in a list and in a notice. Pure.
import { dollars, duration } from '../../i18n/format.ts';
import { code, fenced, plain, plainText } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { Action, Footnote, Outgoing } from '../../outbox/message.ts';
import type { Automation } from './automations.ts';
import { cronText } from './cron-text.ts';
import type { Run, RunState } from './runs.ts';
import type { Status } from './status.ts';
import { termsOf } from './terms.ts';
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

export function summaryOf({ code: id, name, trigger, dueAt, zone, watch }: Automation, { text }: Status): Text {
  return joined([
    joined([verbatim(`${code(id)} **${plain(name)}**`), triggerText(trigger), !watch && text], ' · '),
    watch && text,
    dueAt !== null && nextRunText(dueAt, zone),
  ]);
}

export function jobText(automation: Automation): Text {
  const { text } = automation.job;
  return joined([text !== '' && verbatim(fenced(text)), ...termsOf(automation)]);
}

export function detailsOf(automation: Automation, status: Status): Text {
  return joined([summaryOf(automation, status), jobText(automation)]);
}

/** A successful run is shown as done only after its message was delivered. */
function stateText({ state, held, undelivered, sessionId }: Run): Text {
  if (state === 'skipped' && sessionId !== null)
    return t('⏭ missed: its model could not be reached', '⏭ 已错过：连不上模型');
  if (state !== 'done' && state !== 'silent') return RUN_STATES[state];
  if (undelivered) return joined([t('❌ failed: not delivered', '❌ 失败：未送达'), plainText(undelivered)], ' · ');
  return held ? t('⏳ held: not delivered yet', '⏳ 等待发送，尚未送达') : RUN_STATES[state];
}

export function runText(run: Run, { zone, watch }: Automation): Text {
  const { at, late, usd, gist, sessionCode } = run;
  if (watch && run.state === 'done' && run.sessionId === null) {
    // The gist of a watch's alert is Markdown already.
    const isLost = run.held === 1 || run.undelivered !== undefined;
    return joined([verbatim(formatDateTime(at, zone)), gist !== '' && verbatim(gist), isLost && stateText(run)], ' · ');
  }
  const parts = [verbatim(formatDateTime(at, zone)), stateText(run), late === 1 && t('late', '补跑')];
  const extras = [usd > 0 && dollars(usd), sessionCode && code(sessionCode), plain(gist)];
  return joined([...parts, ...extras.map((extra) => !!extra && verbatim(extra))], ' · ');
}

export function emptyHistory({ watch }: Automation): Text {
  return watch ? t('Nothing has changed yet.', '还没有发生变化。') : t('It has not run yet.', '还没有运行过。');
}

export function button(action: ScheduleAction, { code: id, watch }: Automation): Action {
  const label = watch && action === 'run' ? t('Check now', '立即检查') : ACTION_LABELS[action];
  return { label, command: `/schedules ${action} ${id}` };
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

export function runNowFootnote(automation: Automation): Footnote {
  return {
    text: t('It is kept until you run or delete it.', '任务已保留，可以再次运行或删除。'),
    buttons: [[button('run', automation), button('delete', automation)]],
  };
}

type Notice = Outgoing & { text: Text };

function unreachedText({ name }: Automation, waitedMs: number, why: Text): Text {
  const [title, waited] = [plain(name), duration(waitedMs)];
  return t(
    `⚠️ **${title}** has not been able to reach its model for ${waited.en}.\n${why.en}`,
    `⚠️ **${title}** 已有 ${waited.zh}连不上模型。\n${why.zh}`,
  );
}

export function notDoneNotice(automation: Automation, waitedMs: number, why: Text): Notice {
  const { text, buttons } = runNowFootnote(automation);
  return { text: joined([unreachedText(automation, waitedMs, why), text]), buttons };
}

export function stillWaitingNotice(automation: Automation, waitedMs: number, why: Text): Notice {
  const next = t('It keeps trying. Check the network or the proxy.', '它会继续重试。请检查网络或代理。');
  return { text: joined([unreachedText(automation, waitedMs, why), next]), buttons: [[button('pause', automation)]] };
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

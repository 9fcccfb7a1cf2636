// A live check's results, as lines and as a report. The report is built from fixed words, flags and error codes alone,
// so it can hold no secret, id or message text. Pure.

import type { Finding } from '../../checks/finding.ts';
import { type Result, STEPS, type Step } from '../../gateway/live-check/protocol.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { VERSION } from '../../system/package.ts';
import { MARKS } from './marks.ts';

const NAMES: Record<Step, Text> = {
  connect: t('Connection', '连接'),
  receive: t('A message to the bot', '接收消息'),
  text: t('Text', '发送文字'),
  card: t('A card', '发送卡片'),
  press: t('A button press', '点击按钮'),
  markdown: verbatim('Markdown'),
  long: t('The longest message', '最长的消息'),
  edit: t('An edit', '修改消息'),
  fileOut: t('A file from the bot', '发送文件'),
  fileIn: t('A file to the bot', '接收文件'),
};

const CAUSES: Record<NonNullable<Result['cause']>, Text> = {
  error: t('failed', '失败'),
  unsupported: t('this app does not have it', '该应用不支持'),
  unanswered: t('no answer arrived', '没有收到回应'),
  looksWrong: t('sent, but it looks wrong', '已发出，但显示不对'),
  typed: t('no press arrived, only a typed answer', '没有收到点击，只收到了打字的答复'),
  changed: t('it arrived empty or changed', '收到的内容为空或有变化'),
  doubtful: t('accepted, but perhaps not delivered', '平台已接受，但可能没有送达'),
};

export const LEVELS: Record<Result['outcome'], Finding['level']> = { passed: 'ok', failed: 'fault', skipped: 'note' };

function line(step: Step, detail: Text | undefined): Text {
  const { en, zh } = NAMES[step];
  return detail ? t(`${en}: ${detail.en}`, `${zh}：${detail.zh}`) : NAMES[step];
}

/** For the terminal, where the platform's own words help. */
export function withReason({ step, cause, reason }: Result): Text {
  return line(step, reason ?? (cause && CAUSES[cause]));
}

export function reportOf(channel: string, settings: object, results: Result[]): Text {
  const flags = Object.entries(settings).flatMap(([key, value]) =>
    typeof value === 'boolean' ? `${key}=${value}` : [],
  );
  const hasProxy = 'proxy' in settings && !!settings.proxy;
  const steps = STEPS.map((step) => {
    const result = results.find((each) => each.step === step);
    if (!result) return joined([verbatim(MARKS.note), line(step, t('not reached', '未进行'))], ' ');
    const { outcome, cause, error } = result;
    const detail = cause && joined([CAUSES[cause], !!error && verbatim(`(${error})`)], ' ');
    return joined([verbatim(MARKS[LEVELS[outcome]]), line(step, detail)], ' ');
  });
  return joined([
    verbatim(`nodgate doctor --live ${channel}`),
    verbatim(`Nodgate ${VERSION}, Node ${process.versions.node}, ${process.platform} ${process.arch}`),
    verbatim([`proxy=${hasProxy}`, ...flags].join(', ')),
    ...steps,
  ]);
}

// Whether a finished task is reported, to whom, and in what words. Nothing here sends.
import type { Address } from '../channels/contract.ts';
import { toPlainText } from '../channels/markdown/plain.ts';
import type { Config, TargetConfig } from '../config/schema.ts';
import { clipped, dollars, duration } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { both, joined, type Text, t, verbatim } from '../i18n/text.ts';

export interface FinishedTask {
  title: string;
  outcome: 'done' | 'failed' | 'stopped' | 'paused';
  /** Without the time spent waiting for a person. */
  workedMs: number;
  usd: number;
  /** Markdown. */
  answer: string;
  /** The chat that the task came from. */
  address: Address;
}

// At three bytes a unit these fill about half of the smallest message, WeCom's, which leaves room for a keyword.
const TITLE_LENGTH = 50;
const EXCERPT_LENGTH = 280;
const EXCERPT_LINES = 6;
/** Enough Markdown to fill the excerpt, so that a huge answer is not parsed for nothing. */
const SOURCE_LENGTH = 4000;

const OUTCOMES: Record<FinishedTask['outcome'], Text> = {
  done: t('✅ Done', '✅ 已完成'),
  failed: t('❌ Failed', '❌ 失败'),
  paused: t('⏸ Paused', '⏸ 已暂停'),
  stopped: t('⏹ Stopped', '⏹ 已停止'),
};

export function isDue({ when, afterSeconds }: Config['notify'], task: FinishedTask): boolean {
  switch (when) {
    case 'never':
      return false;
    case 'long':
      return task.workedMs > afterSeconds * 1000;
    case 'failure':
      return task.outcome === 'failed' || task.outcome === 'paused';
    case 'always':
      return true;
  }
}

export function reportsOn({ chats }: TargetConfig, { channel, chat }: Address): boolean {
  return !chats || chats.includes(channel) || chats.includes(`${channel}:${chat}`);
}

/** Markdown that fits one message of any robot. The first line, which a locked phone shows, is enough by itself. */
export function noticeOf(task: FinishedTask, { includeAnswer }: TargetConfig): Text {
  const title = plain(clipped(task.title.trim(), TITLE_LENGTH));
  const headline = joined([OUTCOMES[task.outcome], title !== '' && verbatim(title)], ' · ');
  const figures = both((language) => `${duration(task.workedMs)[language]} · ${plain(dollars(task.usd))}`);
  const excerpt = includeAnswer ? excerptOf(task.answer) : '';
  return joined([joined([headline, figures]), excerpt !== '' && verbatim(excerpt)], '\n\n');
}

/** A short line for the task's own chat that says which groups got a notice. */
export function noticeFootnote(targets: [name: string, target: TargetConfig][]): Text {
  const names = targets.map(([name]) => plain(name));
  const held = targets.some(([, { includeAnswer }]) => includeAnswer)
    ? t('with the start of the answer', '含回复开头')
    : t('without the answer', '不含回复内容');
  return t(`📣 Notice to ${names.join(', ')}, ${held.en}.`, `📣 群通知：${names.join('、')}（${held.zh}）`);
}

export function excerptOf(answer: string): string {
  const lines = toPlainText(clipped(answer, SOURCE_LENGTH))
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const start = lines.slice(0, EXCERPT_LINES).join('\n') + (lines.length > EXCERPT_LINES ? ' …' : '');
  return clipped(start, EXCERPT_LENGTH).split('\n').map(plain).join('\n');
}

// What a watch says when something has changed. What it saw is masked, cut and fenced. Pure.
import { clipped, duration } from '../../../i18n/format.ts';
import { code, fenced, plain } from '../../../i18n/markdown.ts';
import type { Mask } from '../../../i18n/mask.ts';
import { both, joined, type Text, t, verbatim } from '../../../i18n/text.ts';
import type { Outgoing } from '../../../outbox/message.ts';
import type { Automation } from '../automations.ts';
import { button } from '../views.ts';
import { changedLines, excerpt, lineWith, PRESENT } from './content.ts';
import type { Alert, WatchState } from './next-state.ts';
import { stateText, targetOf } from './views.ts';
import type { Look, Watch } from './watch.ts';

const KEPT_LENGTH = 100_000;
/** For a phone's screen, and for a model. */
const SHOWN = { length: 600, lines: 12 };
const SEEN_LENGTH = 4000;

export interface WatchAlert {
  message: Outgoing;
  /** One line of Markdown, for the history. */
  headline: Text;
  /** All of it for a model, with more of what was seen. */
  seen: string;
}

interface Finding {
  automation: Automation;
  watch: Watch;
  alert: Alert;
  look: Look;
  /** The content that was last told. */
  earlier: string;
  mask: Mask;
}

/** A command's errors and newest lines come last. */
function tellingEnd(watch: Watch): 'start' | 'end' {
  return 'command' in watch ? 'end' : 'start';
}

export function keptContent({ text }: Look, watch: Watch, mask: Mask): string {
  return excerpt(text, tellingEnd(watch), KEPT_LENGTH, mask);
}

function contentNews({ appears }: Watch, { mark }: Look): Text {
  if (!appears) return t('it has changed', '内容有变化');
  const text = plain(appears);
  return mark === PRESENT ? t(`“${text}” has appeared`, `出现了“${text}”`) : t(`“${text}” is gone`, `“${text}”消失了`);
}

function newsOf({ watch, alert, look }: Finding): [icon: string, news: Text] {
  if (alert.health === 'failing') return ['🔴', t(`failing: ${look.status.en}`, `异常：${look.status.zh}`)];
  const content = alert.isContentChanged && contentNews(watch, look);
  if (alert.health === 'up') return content ? ['🔔', content] : ['🟢', t('OK', '正常')];
  const down = duration(alert.downMs ?? 0);
  const recovered = t(`recovered, after ${down.en} down`, `已恢复，中断了 ${down.zh}`);
  return ['🟢', joined([recovered, content], ' · ')];
}

function mutingText({ phase, changes }: NonNullable<Alert['muting']>): Text {
  const count = t(`Changes since the last message: ${changes}.`, `上条消息之后又变化了 ${changes} 次。`);
  if (phase === 'ends') return t(`It has settled. ${count.en}`, `现已稳定。${count.zh}`);
  if (phase === 'goes-on') return t(`It still keeps changing. ${count.en}`, `仍在反复变化。${count.zh}`);
  return t(
    'It keeps changing, so further changes are summed up once it settles, or each hour.',
    '它在反复变化，之后的变化会等稳定后再汇总，或每小时汇总一次。',
  );
}

function evidenceOf({ watch, alert, look, earlier, mask }: Finding): string {
  if (alert.health === 'failing') return excerpt(look.text, tellingEnd(watch), SEEN_LENGTH, mask);
  if (!alert.isContentChanged) return '';
  const content = keptContent(look, watch, mask);
  return clipped(watch.appears ? lineWith(content, watch.appears) : changedLines(earlier, content), SEEN_LENGTH);
}

function forPhone(evidence: string, end: 'start' | 'end'): string {
  const lines = excerpt(evidence, end, SHOWN.length, (masked) => masked).split('\n');
  if (lines.length <= SHOWN.lines) return lines.join('\n');
  return (end === 'end' ? ['…', ...lines.slice(-SHOWN.lines)] : [...lines.slice(0, SHOWN.lines), '…']).join('\n');
}

export function alertFor(finding: Finding): WatchAlert {
  const { automation, watch, alert, mask } = finding;
  const isFailing = alert.health === 'failing';
  const [icon, unmasked] = newsOf(finding);
  const news = both((language) => mask(unmasked[language]));
  const target = mask(targetOf(watch));
  const evidence = evidenceOf(finding);
  const muting = alert.muting && mutingText(alert.muting);
  const text = joined([
    joined([verbatim(`${icon} **${plain(automation.name)}**`), news], ' · '),
    alert.health !== 'recovered' && verbatim(code(clipped(target, 200))),
    evidence !== '' && verbatim(fenced(forPhone(evidence, isFailing ? tellingEnd(watch) : 'start'))),
    muting,
  ]);
  return {
    message: { text, ...(muting && { buttons: [[button('pause', automation)]] }) },
    headline: joined([verbatim(icon), news], ' '),
    seen: [`${target}: ${news.en}`, muting?.en, evidence].filter(Boolean).join('\n'),
  };
}

/** The answer to Check now, if the look found nothing new. */
export function checkedNotice({ name, zone }: Automation, state: WatchState, look: Look): Outgoing {
  return { text: joined([verbatim(`**${plain(name)}**`), stateText(state, zone), look.status], ' · ') };
}

// How a card looks: what, where and why while it is open, and the outcome afterwards. Pure.
import { clipped } from '../i18n/format.ts';
import { code, plain, plainText } from '../i18n/markdown.ts';
import { both, joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Action, Outgoing } from '../outbox/message.ts';
import { type Card, type CardContent, grantOf, isOffer } from './card.ts';
import { bodyOf, prefaceOf } from './card-body.ts';
import { describeGrant, grantLabel, grantsLine, shortLabel } from './grant-view.ts';

const ICON = { approval: '🔐', question: '❓', confirm: '⏸', plan: '📋' };

/** These words work for as long as the card is open. A `y` works only until something else is said. */
const APPROVE_WORD = t('approve', '批准');
const DENY_WORD = t('deny', '拒绝');

const PICK_OR_WRITE = t('_Pick one, or write your own answer._', '_可以直接选择，也可以自己输入回答。_');
const WRITE = t('_Write your answer._', '_请输入你的回答。_');

export function openView({ content, code: id }: Card): Outgoing {
  const { form, place, block } = content;
  const position = place && place.of > 1 && t(`${place.index} of ${place.of}`, `第 ${place.index}/${place.of} 项`);
  // In apps that show code as plain text, the count tells the command's lines from the card's.
  const lines = block?.language === 'sh' ? block.text.trim().split('\n').length : 1;
  const length = lines > 1 && t(`${lines} lines`, `共 ${lines} 行`);
  return {
    preface: prefaceOf(content),
    text: joined([
      joined(
        [
          heading(isOffer(form) ? '💡' : ICON[form.kind], content.title),
          projectTag(content),
          length,
          position,
          verbatim(code(id)),
        ],
        ' · ',
      ),
      ...bodyOf(content),
      form.kind === 'question' && numbered(form.choices),
      form.kind === 'question' && (form.choices.length > 0 ? PICK_OR_WRITE : WRITE),
      ...reasonLines(content),
    ]),
    buttons: buttonsOf(content, id),
    typed: typedInstructions(content, id),
  };
}

/** The icon keeps a short name from being taken for a card's code in a quote. */
export function projectTag({ project }: CardContent): Text | false {
  return !!project && verbatim(`📁 ${plain(clipped(project, 30))}`);
}

export function numbered(choices: string[]): Text {
  return joined(choices.map((choice, index) => verbatim(`${index + 1}\\. ${plain(choice)}`)));
}

/** Who asks, why, and what the Allow buttons would cover. */
export function reasonLines({ form, reason, guest, from }: CardContent): Text[] {
  return [
    from,
    guest !== undefined && t(`For guest ${plain(guest)}`, `来自访客 ${plain(guest)}`),
    form.kind === 'approval' && reason && t(`Why ask: ${reason.en}.`, `询问原因：${reason.zh}。`),
    form.kind === 'approval' && grantsLine(form),
  ].filter((line) => !!line);
}

/** What was said with the decision, and what it allowed for the session. */
export function decisionLines(card: Card): Text[] {
  const { decision } = card;
  const grant = grantOf(card);
  const said = decision && ('text' in decision ? decision.text : 'reason' in decision ? decision.reason : undefined);
  return [
    !!said && verbatim(`→ ${decision?.kind === 'edit' ? code(clipped(said, 200)) : plain(clipped(said, 200))}`),
    grant && t(`From now on: ${describeGrant(grant).en}.`, `此后：${describeGrant(grant).zh}。`),
  ].filter((line) => !!line);
}

/** `afterwards` says what went wrong once it had been approved. */
export function closedView(card: Card, afterwards?: Text): Outgoing {
  const { content, decision } = card;
  const { icon, word } = outcomeOf(card);
  const by = decision && 'by' in decision && verbatim(plain(clipped(decision.by.name, 40)));
  const headline = joined(
    [heading(icon, word), plainText(content.title), projectTag(content), by, verbatim(code(card.code))],
    ' · ',
  );
  return {
    // If the card closes before it is delivered, it is not worth any of a limited send quota.
    tone: 'remark',
    brief: headline,
    text: joined([
      headline,
      ...bodyOf(content),
      ...decisionLines(card),
      afterwards && both((language) => `⚠️ ${afterwards[language]}`),
    ]),
  };
}

export function outcomeOf({ content: { form }, decision }: Card): { icon: string; word: Text } {
  switch (decision?.kind) {
    case 'approve':
    case 'always':
    case 'allow':
      return { icon: '✅', word: t('Approved', '已批准') };
    case 'trust':
      return { icon: '✅', word: t('Trusted', '已信任') };
    case 'answer':
      return { icon: '✅', word: t('Answered', '已回答') };
    case 'deny':
      if (form.kind === 'plan') return { icon: '↩️', word: t('Sent back', '已退回') };
      return { icon: '🚫', word: form.kind === 'approval' ? t('Denied', '已拒绝') : t('Declined', '已取消') };
    case 'edit':
      return { icon: '✏️', word: t('Edited', '已修改') };
    case 'expired':
      return { icon: '⌛', word: t('Expired', '已过期') };
    default:
      return { icon: '⏹', word: t('Cancelled', '已作废') };
  }
}

/** Sent when an ambiguous answer went to the agent. It has no buttons, as it shows only part of each card. */
export function reminderOf(waiting: Card[]): Outgoing {
  const lines = waiting.flatMap(({ content: { title, subject, form }, code: id }) => {
    const [yes, no] =
      waiting.length > 1 ? [verbatim(`/approve ${id}`), verbatim(`/deny ${id}`)] : [APPROVE_WORD, DENY_WORD];
    return [
      joined([plainText(title), verbatim(code(clipped(subject.replace(/\s+/g, ' '), 60)))], ' '),
      form.kind === 'question'
        ? t(`Type \`/answer ${id}\` and your answer.`, `请发送 \`/answer ${id}\` 加上你的回答。`)
        : t(`Type \`${yes.en}\` or \`${no.en}\`.`, `请回复 \`${yes.zh}\` 或 \`${no.zh}\`。`),
    ];
  });
  const lead = t('⏳ That went to the agent. This card still waits:', '⏳ 这句话已转给助手，下面的卡片仍在等待：');
  return { text: joined([lead, ...lines, t('/pending shows it again.', '用 /pending 可重新查看。')]), tone: 'quiet' };
}

export function askAgainButton(card: Card): Action {
  return { label: t('Ask again', '重新询问'), command: `/again ${card.code}` };
}

function heading(icon: string, title: Text): Text {
  return both((language) => `${icon} **${plain(title[language])}**`);
}

export function buttonsOf({ form }: CardContent, id: string): Action[][] {
  const approve = (label: Text): Action => ({ label, command: `/approve ${id}`, style: 'success' });
  const deny = (label: Text): Action => ({ label, command: `/deny ${id}`, style: 'danger' });
  const edit: Action = { label: t('Edit', '修改'), command: `/edit ${id}` };
  if (form.kind === 'plan') {
    const start = { ...approve(t('Approve and start', '批准并开始')), short: t('Start', '批准并开始') };
    return [[start], [edit, deny(t('Send back', '退回'))]];
  }
  if (form.kind === 'confirm') {
    const view = form.view === undefined ? [] : [{ label: t('View', '查看'), command: `/view ${id}` }];
    return [[...view, approve(form.yes), deny(form.no)]];
  }
  if (form.kind === 'question') {
    const pick = (choice: string, index: number): Action[] => [
      { label: verbatim(`${index + 1}. ${clipped(choice, 40)}`), command: `/answer ${id} ${index + 1}` },
    ];
    return [...form.choices.map(pick), [{ label: t('Skip', '跳过'), command: `/deny ${id}` }]];
  }
  const rows: (Action | false | undefined)[][] = [
    [approve(t('Approve', '批准')), form.editable !== undefined && edit, deny(t('Deny', '拒绝'))],
    [
      form.trust
        ? { label: grantLabel(form.trust), short: shortLabel(form.trust), command: `/trust ${id}` }
        : form.narrow && { label: grantLabel(form.narrow), command: `/allow ${id}` },
      form.always && {
        label: grantLabel(form.always),
        short: shortLabel(form.always),
        command: `/always ${id}`,
      },
    ],
  ];
  return rows.map((row) => row.filter((action) => !!action)).filter((row) => row.length > 0);
}

function typedInstructions(content: CardContent, id: string): Text {
  if (content.form.kind === 'question') {
    return t(
      `Reply with a number or your answer. \`/deny ${id}\` skips.`,
      `回复序号或你的回答。\`/deny ${id}\` 跳过。`,
    );
  }
  const words: Record<string, Text> = { [`/approve ${id}`]: APPROVE_WORD, [`/deny ${id}`]: DENY_WORD };
  const lines = buttonsOf(content, id)
    .flat()
    .map(({ label, command }) => {
      const short = words[command];
      const how = short
        ? t(`\`${short.en}\` or \`${command}\``, `\`${short.zh}\` 或 \`${command}\``)
        : verbatim(`\`${command}\``);
      return t(`${plain(label.en)}: ${how.en}`, `${plain(label.zh)}：${how.zh}`);
    });
  return joined(lines);
}

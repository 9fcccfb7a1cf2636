// When a message without a card's code counts as an answer to it. Pure.
import type { Moment } from '../channels/contract.ts';
import { caseless } from '../i18n/format.ts';
import type { Answer, Card } from './card.ts';
import { grantLabel } from './grant-view.ts';

/** A button's own word, which can only be meant for a card. */
const EXPLICIT = {
  approve: ['approve', 'approve and start', '批准', '批准并开始'],
  always: ['always allow', '总是允许', '本会话总是允许'],
  deny: ['deny', 'send back', '拒绝', '退回'],
};
/** Words that could just as well answer something that the agent said. */
const CASUAL = {
  approve: ['y', 'yes', 'ok', 'okay', 'allow', '同意', '可以', '允许', '确认', '是', '好', '好的'],
  always: ['always'],
  deny: ['n', 'no', '不同意', '不可以', '不行', '不要', '不', '否'],
};
const CANCEL_WORDS = ['cancel', 'never mind', 'nevermind', '算了', '取消', '不改了'];
const CONTINUE_WORDS = ['continue', '继续'];
/** Only the button's own word: `no, the other one` may answer something that the agent said. */
const DENIAL_WITH_REASON = /^(?:deny|拒绝)\s*[,:，：]\s*(\S.*)$/is;

/** Case, width and final punctuation aside. A question mark stays: `ok?` is not consent. */
export function normalised(text: string): string {
  return caseless(text)
    .trim()
    .replace(/(?<![\s.,!~。、])[\s.,!~。、]+$/, '');
}

function answerIn(words: typeof CASUAL, text: string): Answer | undefined {
  const word = normalised(text);
  const kind = (['approve', 'always', 'deny'] as const).find((each) => words[each].includes(word));
  return kind && { kind };
}

function wordAnswer(text: string): Answer | undefined {
  return answerIn(EXPLICIT, text) ?? answerIn(CASUAL, text);
}

/** Whether a message might answer a card whatever the card is, and so should not wait behind a download. */
export function soundsLikeAnswer(text: string): boolean {
  return wordAnswer(text) !== undefined;
}

/** Whether a message answers this card only while nothing else has been said since the card, or by quoting it. */
export function isCasual(
  { content: { form }, sessionId, about }: Card,
  text: string,
  from: { sessionId: number },
): boolean {
  const word = normalised(text);
  if (answerIn(CASUAL, text)) return true;
  const own = sessionId === from.sessionId;
  if (form.kind === 'question') return /^\d+$/.test(word) || !(own || answerIn(EXPLICIT, text));
  // While a session is at a limit, nothing else in it could go on.
  return form.kind === 'confirm' && CONTINUE_WORDS.includes(word) && !(own && about.kind === 'limit');
}

/** A choice's number stands for the choice; anything else is the person's own answer. */
export function chosen(choices: string[], text: string): string {
  const word = normalised(text);
  return (/^\d+$/.test(word) && choices[Number(word) - 1]) || text.trim();
}

/** What a whole message would say to this card. Other text never approves. */
export function bareAnswer(
  card: Card,
  text: string,
  from: { personId: string; sessionId: number },
): Answer | undefined {
  const { form } = card.content;
  if (form.kind === 'question') {
    const answer = chosen(form.choices, text);
    if (answerIn(EXPLICIT, text)?.kind === 'deny' && !form.choices.includes(answer)) return { kind: 'deny' };
    // Words that were meant for the writer's own session must not end up in another's, such as a guest's.
    return card.sessionId === from.sessionId || form.choices.includes(answer)
      ? { kind: 'answer', text: answer }
      : undefined;
  }
  if (form.kind === 'confirm' && CONTINUE_WORDS.includes(normalised(text))) return { kind: 'approve' };
  const word = wordAnswer(text);
  if (word) return word;
  const label = form.kind === 'approval' && form.always && grantLabel(form.always);
  if (label && [label.en, label.zh].map(normalised).includes(normalised(text))) return { kind: 'always' };
  const own = card.sessionId === from.sessionId;
  const reason = form.kind === 'approval' ? DENIAL_WITH_REASON.exec(text)?.[1] : undefined;
  if (reason) return own ? { kind: 'deny', reason } : { kind: 'deny' };
  if (card.editor === from.personId)
    return CANCEL_WORDS.includes(normalised(text)) ? { kind: 'deny' } : { kind: 'edit', text };
  // Whatever else is said to a plan is what should change in it.
  return own && form.kind === 'plan' && text ? { kind: 'deny', reason: text } : undefined;
}

/** It carries the person's own words, which might equally be a message. */
export function isFreeText(answer: Answer): boolean {
  return 'text' in answer || (answer.kind === 'deny' && answer.reason !== undefined);
}

/** Whether the answer was certainly written after the card arrived. A tie does not count. */
export function cameAfter(answer: Moment, card: Moment | undefined): boolean {
  if (!card) return false;
  return answer.order !== undefined && card.order !== undefined ? answer.order > card.order : answer.time > card.time;
}

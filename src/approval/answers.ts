// Decides when a message without a card's code counts as an answer to that card. Pure.
import type { Moment } from '../channels/contract.ts';
import { caseless } from '../i18n/format.ts';
import type { Answer, Card } from './card.ts';
import { grantLabel } from './grant-view.ts';

/** The labels of the buttons. They can only be meant for a card. */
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
/** Only the button's label may start it: `no, the other one` could answer something that the agent said. */
const DENIAL_WITH_REASON = /^(?:deny|拒绝)\s*[,:，：]\s*(\S.*)$/is;

/** Ignores case, character width and final punctuation. A question mark stays, because `ok?` is not consent. */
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

/** Whether a message might answer any card. Such a message should not wait behind a download. */
export function soundsLikeAnswer(text: string): boolean {
  return wordAnswer(text) !== undefined;
}

/**
 * Whether the answer is ambiguous. It then counts only if it quotes the card, or nothing else was said since the card.
 */
export function isCasual(
  { content: { form }, sessionId, about }: Card,
  text: string,
  from: { sessionId: number },
): boolean {
  const word = normalised(text);
  if (answerIn(CASUAL, text)) return true;
  const own = sessionId === from.sessionId;
  if (form.kind === 'question') return /^\d+$/.test(word) || !(own || answerIn(EXPLICIT, text));
  // While a session waits at a limit, "continue" can only be meant for that card.
  return form.kind === 'confirm' && CONTINUE_WORDS.includes(word) && !(own && about.kind === 'limit');
}

/** A number selects that choice. Any other text is the person's own answer. */
export function resolveChoice(choices: string[], text: string): string {
  const word = normalised(text);
  return (/^\d+$/.test(word) && choices[Number(word) - 1]) || text.trim();
}

/** The answer that a message without a card's code gives to this card, if any. Free text never approves. */
export function parseAnswer(
  card: Card,
  text: string,
  from: { personId: string; sessionId: number },
): Answer | undefined {
  const { form } = card.content;
  if (form.kind === 'question') {
    const answer = resolveChoice(form.choices, text);
    if (answerIn(EXPLICIT, text)?.kind === 'deny' && !form.choices.includes(answer)) return { kind: 'deny' };
    // Text meant for the writer's own session must not reach another session, such as a guest's.
    return card.sessionId === from.sessionId || form.choices.includes(answer)
      ? { kind: 'answer', text: answer }
      : undefined;
  }
  if (form.kind === 'confirm' && CONTINUE_WORDS.includes(normalised(text))) return { kind: 'approve' };
  const word = wordAnswer(text);
  if (word) return word;
  const label = form.kind === 'approval' && form.always && grantLabel(form.always);
  if (label && [label.en, label.zh].map(normalised).includes(normalised(text))) return { kind: 'always' };
  const trust = form.kind === 'approval' && form.trust && grantLabel(form.trust);
  if (trust && [trust.en, trust.zh].map(normalised).includes(normalised(text))) return { kind: 'trust' };
  const own = card.sessionId === from.sessionId;
  const reason = form.kind === 'approval' ? DENIAL_WITH_REASON.exec(text)?.[1] : undefined;
  if (reason) return own ? { kind: 'deny', reason } : { kind: 'deny' };
  if (card.editor === from.personId)
    return CANCEL_WORDS.includes(normalised(text)) ? { kind: 'deny' } : { kind: 'edit', text };
  // Any other reply to a plan is a request to change it.
  return own && form.kind === 'plan' && text ? { kind: 'deny', reason: text } : undefined;
}

/** Whether the answer holds the person's own text, which could also be an ordinary message. */
export function isFreeText(answer: Answer): boolean {
  return 'text' in answer || (answer.kind === 'deny' && answer.reason !== undefined);
}

/** Whether the answer was certainly written after the card arrived. A tie does not count. */
export function cameAfter(answer: Moment, card: Moment | undefined): boolean {
  if (!card) return false;
  return answer.order !== undefined && card.order !== undefined ? answer.order > card.order : answer.time > card.time;
}

// Answering a card, whether by a button, a command with its code, or a bare word.
import { cameAfter, isCasual, isFreeText, parseAnswer } from '../approval/answers.ts';
import { type Answer, type Card, isOffer, offers } from '../approval/card.ts';
import { askAgainButton, closedView, openView, outcomeOf } from '../approval/card-view.ts';
import type { Cards } from '../approval/cards.ts';
import type { Address, Moment } from '../channels/contract.ts';
import { t } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import type { Reply } from './contract.ts';

/** Where, when and by whom an answer was sent. */
interface AnswerSource {
  chat: Address;
  by: Person;
  moment: Moment;
  /** The message that it replies to. */
  quote?: string;
}

const TOO_EARLY = t(
  'That was sent before the card arrived, so it does not count. Read the card, then answer again.',
  '这条回复发在卡片送达之前，所以不算数。请看过卡片后再回复一次。',
);

const PERHAPS_UNSEEN = t(
  'The waiting card may not have reached this chat, so that does not count. If you see the card, answer with the command and code on it. If not, use the console or another app.',
  '等待中的卡片可能没有送达这里，所以这条回复不算数。如果看得到卡片，请用上面带编号的命令回复；否则请到控制台或其他应用处理。',
);

function closedCardReply(card: Card): Reply {
  if (card.decision?.kind === 'expired') {
    const text = t('⌛ That card has expired, and nothing was run.', '⌛ 这张卡片已过期，没有执行任何操作。');
    return { text, buttons: card.about.kind === 'call' ? [[askAgainButton(card)]] : undefined };
  }
  const { en, zh } = outcomeOf(card).word;
  return {
    toast: t(`That card is already settled: ${en.toLowerCase()}.`, `这张卡片已经处理过了：${zh}。`),
    shows: closedView(card),
  };
}

/** The card itself shows the outcome, so an accepted decision needs no reply. */
export function answerCard(cards: Cards, card: Card, answer: Answer, by: Person): Reply {
  if (card.state === 'closed') return closedCardReply(card);
  if (!offers(card.content, answer.kind)) {
    return { toast: t('This card does not offer that. It is still open.', '这张卡片没有这个选项，仍在等待答复。') };
  }
  const closed = cards.close(card.id, { ...answer, by });
  return closed.counted ? { shows: closedView(closed.card) } : closedCardReply(closed.card);
}

/** Whether `quote` may be from this card. An app may send only part of a quote, or a placeholder in brackets. */
function mayQuote(card: Card, quote = ''): boolean {
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  const { text, preface = '' } = openView(card);
  const shown = [preface, text].flatMap((words) => (typeof words === 'string' ? words : [words.en, words.zh]));
  return /^\[[^\n]*\]$/.test(quote) || shown.some((each) => letters(each).includes(letters(quote)));
}

/** Either the message was for a card and gets this reply, or it goes to the agent and leaves these cards unanswered. */
export type AnswerResult = { reply: Reply } | { unanswered: Card[] };

/**
 * Treats a message without a card's code as an answer, but only if three things are certain: which card it is for,
 * that the person had seen the card, and that the message was meant as an answer.
 */
export function answerWithoutCode(
  cards: Cards,
  source: AnswerSource,
  answerFor: (card: Card) => Answer | undefined,
  isCasualFor: (card: Card) => boolean = () => false,
): AnswerResult {
  const quoted = source.quote ? cards.quotedIn(source.quote) : undefined;
  const here = cards.openAt(source.chat);
  const isQuoted = ({ card }: { card: Card }): boolean => card.id === quoted?.id;
  const open = here.some(isQuoted) ? here.filter(isQuoted) : here;
  const matching = open.flatMap((each) => {
    const answer = answerFor(each.card);
    return answer ? [{ ...each, answer }] : [];
  });
  if (quoted?.state === 'closed')
    return matching.some(({ answer }) => !isFreeText(answer)) ? { reply: closedCardReply(quoted) } : { unanswered: [] };

  // An offer follows the agent's reply directly, so an "ok" is then most likely about the reply, not the offer.
  const isLatestInChat = (card: Card): boolean =>
    mayQuote(card, source.quote) &&
    !isOffer(card.content.form) &&
    !cards.hasConversationMovedOn(card, source.chat, source.moment);
  const candidates = matching.filter((each) => isQuoted(each) || !isCasualFor(each.card) || isLatestInChat(each.card));
  const [first] = candidates;
  if (!first) return { unanswered: matching.map(({ card }) => card) };
  const { card, arrived, answer } = first;
  const sentAfterCard = cameAfter(source.moment, arrived);
  // Free text that is not certainly for the card is simply a message.
  if (isFreeText(answer) && (!sentAfterCard || candidates.length > 1)) return { unanswered: [] };
  if (first.doubtful) return { reply: { text: PERHAPS_UNSEEN, incidental: true } };
  if (!isFreeText(answer) && open.length > 1) {
    const example = `/${answer.kind} ${card.code}`;
    const text = t(
      `More than one card is open here. Use its buttons or its code, as in \`${example}\`.`,
      `这里有多张卡片在等待。请点卡片上的按钮，或带上编号，例如 \`${example}\`。`,
    );
    return { reply: { text, incidental: true } };
  }
  return { reply: sentAfterCard ? answerCard(cards, card, answer, source.by) : { text: TOO_EARLY, incidental: true } };
}

/** For a whole message such as `y`, a choice's number, or the correction that Edit asked for. */
export function answerByMessage(cards: Cards, source: AnswerSource, text: string, sessionId: number): AnswerResult {
  const [words, from] = [text.trim(), { personId: source.by.id, sessionId }];
  if (!source.by.owner || !words) return { unanswered: [] };
  return answerWithoutCode(
    cards,
    source,
    (card) => parseAnswer(card, words, from),
    (card) => isCasual(card, words, from),
  );
}

// Answering a card, whether by a button, a command with its code, or a bare word.
import { bareAnswer, cameAfter, isCasual, isFreeText } from '../approval/answers.ts';
import { type Answer, type Card, isOffer, offers } from '../approval/card.ts';
import { askAgainButton, closedView, openView, outcomeOf } from '../approval/card-view.ts';
import type { Cards } from '../approval/cards.ts';
import type { Address, Moment } from '../channels/contract.ts';
import { t } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import type { Reply } from './contract.ts';

interface Said {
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

function tooLate(card: Card): Reply {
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

/** The card itself shows the outcome, so a decision that counts needs no reply. */
export function answerCard(cards: Cards, card: Card, answer: Answer, by: Person): Reply {
  if (card.state === 'closed') return tooLate(card);
  if (!offers(card.content, answer.kind)) {
    return { toast: t('This card does not offer that. It is still open.', '这张卡片没有这个选项，仍在等待答复。') };
  }
  const closed = cards.close(card.id, { ...answer, by });
  return closed.counted ? { shows: closedView(closed.card) } : tooLate(closed.card);
}

/** An app may pass on only a part of what was quoted, or a note in brackets that it cannot be read. */
function mayBeOf(card: Card, quote = ''): boolean {
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  const { text, preface = '' } = openView(card);
  const shown = [preface, text].flatMap((words) => (typeof words === 'string' ? words : [words.en, words.zh]));
  return /^\[[^\n]*\]$/.test(quote) || shown.some((each) => letters(each).includes(letters(quote)));
}

/** What became of a message: it was for a card, or it goes to the agent although these cards wait. */
export type Taken = { reply: Reply } | { unanswered: Card[] };

/**
 * Takes a message that names no card as the answer to one, if it is beyond doubt which, that the person had it before
 * them, and that the message was meant for it.
 */
export function answerWithoutCode(
  cards: Cards,
  said: Said,
  meaning: (card: Card) => Answer | undefined,
  isCasualFor: (card: Card) => boolean = () => false,
): Taken {
  const quoted = said.quote ? cards.quotedIn(said.quote) : undefined;
  const here = cards.openAt(said.chat);
  const isQuoted = ({ card }: { card: Card }): boolean => card.id === quoted?.id;
  const open = here.some(isQuoted) ? here.filter(isQuoted) : here;
  const fitting = open.flatMap((each) => {
    const answer = meaning(each.card);
    return answer ? [{ ...each, answer }] : [];
  });
  if (quoted?.state === 'closed')
    return fitting.some(({ answer }) => !isFreeText(answer)) ? { reply: tooLate(quoted) } : { unanswered: [] };

  // An offer comes straight after an answer, and an "ok" is then most likely meant for that.
  const isLatestWord = (card: Card): boolean =>
    mayBeOf(card, said.quote) && !isOffer(card.content.form) && !cards.hasTalkMovedOn(card, said.chat, said.moment);
  const candidates = fitting.filter((each) => isQuoted(each) || !isCasualFor(each.card) || isLatestWord(each.card));
  const [first] = candidates;
  if (!first) return { unanswered: fitting.map(({ card }) => card) };
  const { card, arrived, answer } = first;
  const fresh = cameAfter(said.moment, arrived);
  // Free text that is not certainly for the card is simply a message.
  if (isFreeText(answer) && (!fresh || candidates.length > 1)) return { unanswered: [] };
  if (!isFreeText(answer) && open.length > 1) {
    const example = `/${answer.kind} ${card.code}`;
    const text = t(
      `More than one card is open here. Use its buttons or its code, as in \`${example}\`.`,
      `这里有多张卡片在等待。请点卡片上的按钮，或带上编号，例如 \`${example}\`。`,
    );
    return { reply: { text, incidental: true } };
  }
  return { reply: fresh ? answerCard(cards, card, answer, said.by) : { text: TOO_EARLY, incidental: true } };
}

/** For a whole message such as `y`, a choice's number, or the correction that Edit asked for. */
export function answerByMessage(cards: Cards, said: Said, text: string, sessionId: number): Taken {
  const [words, from] = [text.trim(), { personId: said.by.id, sessionId }];
  if (!said.by.owner || !words) return { unanswered: [] };
  return answerWithoutCode(
    cards,
    said,
    (card) => bareAnswer(card, words, from),
    (card) => isCasual(card, words, from),
  );
}

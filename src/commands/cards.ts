import { notice, quoted } from '../agent/blocks.ts';
import { resolveChoice } from '../approval/answers.ts';
import { type Answer, type Card, offers } from '../approval/card.ts';
import { clipped } from '../i18n/format.ts';
import { code, fenced, plainText } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import { answerCard, answerWithoutCode } from './answer.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import { firstWord } from './parse.ts';
import type { CommandParts } from './parts.ts';

const MAX_LISTED = 10;
const MAX_RESENT = 5;
const NONE_WAITING = t('No card is waiting.', '没有等待处理的卡片。');

type Dependencies = Pick<CommandParts, 'agent' | 'sessions' | 'chatSessions' | 'cards'>;

export function cardCommands({ agent, sessions, chatSessions, cards }: Dependencies): Command[] {
  const findCard = ({ args, chat, pressedOn }: Invocation): [card: Card, rest: string] => {
    const [word, rest] = firstWord(args);
    const card = cards.byCode(word);
    if (!card) {
      const typed = clipped(word, 20);
      throw new Problem(
        t(
          `No card has the code "${typed}". /pending shows what is waiting.`,
          `没有编号为“${typed}”的卡片。用 /pending 查看待处理的卡片。`,
        ),
      );
    }
    if (pressedOn) cards.pressedOn(card, chat, pressedOn);
    return [card, rest];
  };

  const answerCommand = (name: string, answerOf: (rest: string, card: Card) => Answer): Command => ({
    name,
    urgent: true,
    run: (invocation) => {
      const { args, chat, person: by, moment } = invocation;
      if (!args && moment) {
        const bare = answerWithoutCode(cards, { chat, by, moment }, (card) => answerOf('', card));
        return 'reply' in bare ? bare.reply : { toast: NONE_WAITING };
      }
      const [card, rest] = findCard(invocation);
      return answerCard(cards, card, answerOf(rest, card), by);
    },
  });

  const approvalCommand = (kind: 'approve' | 'always' | 'allow'): Command =>
    answerCommand(kind, (rest, card) => {
      if (!rest) return { kind };
      throw new Problem(
        t(
          `Nothing was approved: an approval takes no conditions. Use /edit ${card.code} or /deny ${card.code} with your reason.`,
          `没有批准：批准不能附带条件。请用 /edit ${card.code} 修改，或用 /deny ${card.code} 加上理由。`,
        ),
      );
    });

  const textAnswerCommand = (name: string, meaning: (text: string, form: Card['content']['form']) => string): Command =>
    answerCommand(name, (text, { content: { form }, code: id }) => {
      if (!text) throw new Problem(t(`Add your answer: /${name} ${id} …`, `请加上你的回答：/${name} ${id} …`));
      return { kind: 'answer', text: meaning(text, form) };
    });

  const edit = (invocation: Invocation): Reply => {
    const [only, another] = cards.openAt(invocation.chat);
    if (!invocation.args && !only) return { toast: NONE_WAITING };
    const [card, text] = !invocation.args && only && !another ? [only.card, ''] : findCard(invocation);
    const { form } = card.content;
    if (text || card.state === 'closed' || !offers(card.content, 'edit') || !('editable' in form)) {
      return answerCard(cards, card, { kind: 'edit', text }, invocation.person);
    }
    cards.awaitCorrection(card.id, invocation.person.id);
    const ask = invocation.direct
      ? t(
          '✏️ Send the corrected version as your next message. It is now:',
          '✏️ 请在下一条消息里发送修改后的内容。目前是：',
        )
      : t(
          '✏️ Reply to this message with the corrected version. It is now:',
          '✏️ 请回复这条消息，发送修改后的内容。目前是：',
        );
    const hint = t('The card can still be approved or denied as it is.', '不想改了，也可以直接批准或拒绝原来的卡片。');
    return { text: joined([ask, verbatim(fenced(form.editable ?? '')), hint]), incidental: true };
  };

  const again = (invocation: Invocation): Reply => {
    const [card] = findCard({ ...invocation, pressedOn: undefined });
    if (card.about.kind !== 'call' || card.decision?.kind !== 'expired' || !cards.claimRepeat(card.id)) {
      return { toast: t('There is nothing to ask again.', '没有需要重新询问的内容。') };
    }
    const { subject } = card.content;
    const { address } = sessions.byId(card.sessionId);
    if (pack(address) === pack(invocation.chat)) chatSessions.attach(address, card.sessionId);
    agent.tell(card.sessionId, {
      address,
      person: invocation.person,
      summary: clipped(subject, 80),
      blocks: [
        notice(
          `The owner is back. Make the call that expired (${quoted(clipped(subject, 200))}) again, and carry on with that task.`,
        ),
      ],
    });
    return undefined;
  };

  const pending = ({ chat, direct, session }: Invocation): Reply => {
    // A group sees only its own cards.
    const waiting = cards.waiting().filter(({ sessionId }) => direct || sessionId === session.id);
    if (waiting.length === 0) return { text: NONE_WAITING };
    const again = waiting.filter(({ state }) => state === 'open').slice(0, MAX_RESENT);
    for (const card of again) cards.post(card, chat);
    const rest = waiting.filter((card) => !again.includes(card));
    if (rest.length === 0) return undefined;
    const lines = rest
      .slice(0, MAX_LISTED)
      .map(({ content }) => joined([plainText(content.title), verbatim(code(clipped(content.subject, 50)))], ' '));
    return {
      text: joined([t(`${rest.length} more to come:`, `后面还有 ${rest.length} 项：`), ...lines]),
      tone: 'quiet',
      incidental: true,
    };
  };

  return [
    { name: 'pending', summary: t('Show the waiting cards again', '重新显示待处理的卡片'), run: pending },
    approvalCommand('approve'),
    approvalCommand('always'),
    approvalCommand('allow'),
    answerCommand('deny', (reason) => ({ kind: 'deny', reason: reason || undefined })),
    textAnswerCommand('answer', (text, form) => (form.kind === 'question' ? resolveChoice(form.choices, text) : text)),
    // For a box beside the choices' buttons, where a number is the person's own answer.
    textAnswerCommand('reply', (text) => text),
    { name: 'edit', urgent: true, run: edit },
    {
      name: 'view',
      run: (invocation) => {
        const { form } = findCard(invocation)[0].content;
        const view = form.kind === 'confirm' ? form.view : undefined;
        return view === undefined
          ? { toast: t('This card has nothing more to show.', '这张卡片没有更多内容。') }
          : { text: verbatim(fenced(view)), incidental: true };
      },
    },
    {
      name: 'again',
      run: again,
      isOver: (args) => {
        const card = cards.byCode(args);
        return !card || cards.wasRepeated(card.id);
      },
    },
  ];
}

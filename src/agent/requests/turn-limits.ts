// What stops a turn before its next request: a limit, or the same call made again and again.
import type { CardContent } from '../../approval/card.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { notice } from '../blocks.ts';
import { type Call, isSame } from '../calls/call.ts';
import { joinsTurn } from '../sessions/mailbox.ts';
import type { AgentStores } from '../stores.ts';
import { type Lifecycle, queueOf } from '../turns/lifecycle.ts';
import { policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';
import { repeatedReplies } from './repetition.ts';

const MAX_REPEATED_FAILURES = 5;
/** Counted in replies that brought nothing new, among a turn's latest calls. */
const REPEATS = { warnAt: 3, pauseAt: 6, amongCalls: 40 };
const REPEATING = `You keep making the same calls and getting the same results. Use what you have, try another way, or tell \
the person what is in the way. If you are waiting for something, wait between checks, as with sleep. A few more repeats pause the task.`;
const SPENT = t(
  "⏸ Today's spending limit has been reached. Send it as an ordinary message to be offered more.",
  '⏸ 今天的花费已达上限。把问题作为普通消息发送，即可追加额度。',
);

type Dependencies = Pick<AgentStores, 'db' | 'turns' | 'calls' | 'cards' | 'budget' | 'outbox' | 'mailbox'> & {
  lifecycle: Lifecycle;
};

function named({ tool, subject }: Call): string {
  return code(clipped(`${tool} ${subject}`.trim(), 80));
}

export class TurnLimits {
  constructor(private readonly deps: Dependencies) {}

  /** Returns whether the turn has been ended or paused. */
  apply(turn: Turn): boolean {
    const { db, turns, calls, budget, lifecycle } = this.deps;
    const recent = turn.steps > 0 ? calls.latest(turn.id, REPEATS.amongCalls) : [];
    const stuck = this.#stuckOn(recent.slice(-MAX_REPEATED_FAILURES));
    const limit = budget.reached(turns.rootOf(turn));
    // A fork makes one request, and never asks to raise a limit.
    if (policyOf(turn).fork && turn.steps > 0) lifecycle.end(turn, 'done');
    else if (policyOf(turn).fork && limit) lifecycle.end(turn, 'failed', { text: SPENT });
    else if (stuck) lifecycle.end(turn, 'failed', { text: stuck });
    else if (limit) db.transaction(() => this.#askToContinue(turn, limit));
    else return this.#checkRepeats(turn, recent);
    return true;
  }

  /** Warns the model, and later pauses the turn. Returns whether it did the latter. */
  #checkRepeats(turn: Turn, recent: Call[]): boolean {
    const { db, calls, mailbox, lifecycle } = this.deps;
    const [count, last] = [repeatedReplies(recent), recent.at(-1)];
    // A new message may change the model's course, so it gets to read that first.
    if (!last || count < REPEATS.warnAt || mailbox.waiting(turn.sessionId).some((each) => joinsTurn(each, turn)))
      return false;
    if (count === REPEATS.warnAt && last.told === 'nothing')
      mailbox.post(turn.sessionId, 'quiet', { address: turn.address, summary: '', blocks: [notice(REPEATING)] });
    if (count < REPEATS.pauseAt) return false;
    db.transaction(() => {
      calls.forgetResults(turn.id);
      lifecycle.pause(turn, {
        text: t(
          `⏸ I keep repeating ${named(last)} with the same result, so I went no further. Tell me how to go on.`,
          `⏸ ${named(last)} 反复执行，结果都一样，所以先停下了。请告诉我接下来怎么做。`,
        ),
        buttons: [[{ label: t('Continue', '继续'), command: `/retry ${turn.id}` }]],
      });
    });
    return true;
  }

  #stuckOn(latest: Call[]): Text | undefined {
    const [first] = latest;
    if (!first || latest.length < MAX_REPEATED_FAILURES) return undefined;
    if (!latest.every((call) => ['failed', 'unknown', 'refused'].includes(call.state) && isSame(call, first)))
      return undefined;
    const what = named(first);
    return t(
      `⚠️ Stopped: ${what} failed ${latest.length} times in a row. Tell me how to go on.`,
      `⚠️ 已停止：${what} 连续失败了 ${latest.length} 次。请告诉我接下来怎么做。`,
    );
  }

  #askToContinue(turn: Turn, why: Text): void {
    const { turns, cards, outbox } = this.deps;
    // A parent gets here because a person wrote, so it always answers. A child stays quiet if another turn has paused already.
    const isKnown = policyOf(turn).child && turns.family(turn.rootSessionId).some(({ state }) => state === 'paused');
    turns.setState(turn.id, 'paused');
    const open = cards.openIn(queueOf(turn));
    if (open && isKnown) return;
    if (open) {
      // That card's decision resumes the turn, which then comes here again.
      const id = code(open.code);
      const text = t(
        `⏸ A limit has been reached. Answer card ${id} first, or /stop.`,
        `⏸ 已达上限。请先处理卡片 ${id}，或用 /stop 停止。`,
      );
      outbox.send(turn.address, { text });
      return;
    }
    const content: CardContent = {
      title: t('Limit reached', '已达上限'),
      subject: turns.rootOf(turn).title,
      lines: [why],
      form: { kind: 'confirm', yes: t('Continue', '继续'), no: t('Stop', '停止') },
    };
    cards.show(
      cards.add(queueOf(turn), turn.rootSessionId, { kind: 'limit', id: turn.rootTurnId }, content),
      content,
      turn.address,
    );
  }
}

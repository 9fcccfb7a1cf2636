// One request to the model. The reply, its calls, its cost and what the chat shows commit together.
import type { Logger } from 'pino';
import type { CardContent } from '../approval/card.ts';
import type { Cards } from '../approval/cards.ts';
import { clipped } from '../i18n/format.ts';
import { code } from '../i18n/markdown.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Chats } from '../outbox/chats.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import type { Briefing } from './briefing.ts';
import type { Budget } from './budget.ts';
import { type Calls, isSame, isSettled } from './calls.ts';
import type { History } from './history.ts';
import { type Lifecycle, queueOf } from './lifecycle.ts';
import { modelButtons } from './models/buttons.ts';
import { ModelError, type ModelReply } from './models/contract.ts';
import { costOf } from './models/cost.ts';
import { failureText, shortfall } from './models/failures.ts';
import type { ModelInfo, Models } from './models/models.ts';
import { withRetries } from './models/retry.ts';
import type { Progress } from './progress.ts';
import type { Sessions } from './sessions.ts';
import type { Settings } from './settings.ts';
import type { Toolbox } from './toolbox.ts';
import type { Turn, Turns } from './turns.ts';

const MOST_REPEATED_FAILURES = 5;
const RETRYING = t('_The model is not answering. Trying again…_', '_模型没有响应，正在重试…_');

interface Dependencies {
  db: Database;
  sessions: Sessions;
  settings: Settings;
  turns: Turns;
  calls: Calls;
  cards: Cards;
  history: History;
  briefing: Briefing;
  budget: Budget;
  lifecycle: Lifecycle;
  progress: Progress;
  models: Models;
  toolbox: Toolbox;
  outbox: Outbox;
  chats: Chats;
  log: Logger;
}

export class RequestStep {
  constructor(private readonly deps: Dependencies) {}

  async run(stored: Turn, signal: AbortSignal): Promise<void> {
    const { db, sessions, settings, history, briefing, budget, lifecycle, models, toolbox, log } = this.deps;
    if (this.#endIfStuck(stored)) return;
    const limit = budget.reached(stored);
    if (limit) return this.#askToContinue(stored, limit);
    const system = settings.systemPrompt(sessions.byId(stored.sessionId));
    const turn = db.transaction(() => {
      history.enterEpoch(stored.sessionId, toolbox.hashWith(system));
      return briefing.append(stored);
    });
    const model = models.info(turn.model);
    try {
      if (!model) throw new ModelError('unknown-model', '');
      const reply = await this.#complete(turn, model, system, signal);
      signal.throwIfAborted();
      db.transaction(() => this.#store(turn, model, reply));
    } catch (error) {
      if (!(error instanceof ModelError) || signal.aborted) throw error;
      log.warn({ model: turn.model, failure: error.failure }, `the model failed: ${error.message}`);
      const others = models.featured().filter(({ id }) => id !== turn.model);
      lifecycle.pause(turn, {
        text: failureText(error, model?.label ?? turn.model),
        buttons: [[{ label: t('Try again', '重试'), command: '/retry' }], ...modelButtons(others)],
      });
    }
  }

  async #complete(turn: Turn, model: ModelInfo, system: string, signal: AbortSignal): Promise<ModelReply> {
    const { sessions, settings, history, progress, models, toolbox } = this.deps;
    const provider = await models.provider(model);
    const preview = progress.preview(turn, signal);
    const attempt = (): Promise<ModelReply> => {
      const thinking = settings.thinking(sessions.byId(turn.sessionId));
      const messages = history.messages(turn.sessionId);
      const request = { model: model.model, system, tools: toolbox.specs(), thinking, messages };
      return provider.complete(request, preview.append, signal);
    };
    const patiently = (): Promise<ModelReply> => withRetries(attempt, () => preview.restart(RETRYING), signal);
    try {
      return await patiently();
    } catch (error) {
      if (!(error instanceof ModelError && error.failure === 'signature')) throw error;
      // It would be refused for ever, so a new epoch leaves the stored reasoning behind.
      history.beginEpoch(turn.sessionId, toolbox.hashWith(system));
      return await patiently();
    } finally {
      preview.close();
    }
  }

  #store(turn: Turn, model: ModelInfo, reply: ModelReply): void {
    const { turns, calls, history, budget, progress, toolbox, outbox, chats } = this.deps;
    const { sessionId, address } = turn;
    const text = reply.blocks
      .flatMap((block) => (block.type === 'text' ? [block.text] : []))
      .join('\n\n')
      .trim();
    const made = reply.blocks.flatMap((block) =>
      block.type === 'call' ? [{ useId: block.id, ...toolbox.unwrap(block) }] : [],
    );
    // With a card still open there is nothing more to say, and the card says it.
    const waiting = calls.untold(sessionId).some((call) => !isSettled(call));
    const missing = waiting && reply.stop === 'end' ? undefined : shortfall(reply, text);
    const usd = costOf(model, reply.usage);

    calls.plan(turn, history.append(sessionId, { role: 'assistant', blocks: reply.blocks }), made);
    budget.spend(usd);
    turns.replied(
      turn.id,
      usd,
      missing ? 'failed' : 'done',
      `${missing?.[chats.language(address)] ?? ''}\n${text}`.trim(),
    );
    if (text) outbox.send(address, { text, tone: made.length > 0 ? 'remark' : undefined }, { sessionId });
    if (missing) outbox.send(address, { text: missing });
    progress.dropPreview(turn);
  }

  #askToContinue(turn: Turn, why: Text): void {
    const { db, turns, cards, outbox } = this.deps;
    const content: CardContent = {
      title: t('Limit reached', '已达上限'),
      subject: turn.title,
      lines: [why],
      form: { kind: 'confirm', yes: t('Continue', '继续'), no: t('Stop', '停止') },
    };
    db.transaction(() => {
      turns.setState(turn.id, 'paused');
      // Behind another card it just waits: that card's decision resumes the turn, which comes here again.
      const open = cards.openIn(queueOf(turn));
      if (open) {
        const id = code(open.code);
        outbox.send(turn.address, {
          text: t(
            `⏸ A limit has been reached. Answer card ${id} first, or /stop.`,
            `⏸ 已达上限。请先处理卡片 ${id}，或用 /stop 停止。`,
          ),
        });
        return;
      }
      cards.show(
        cards.add(queueOf(turn), turn.sessionId, { kind: 'limit', id: turn.id }, content),
        content,
        turn.address,
      );
    });
  }

  #endIfStuck(turn: Turn): boolean {
    const latest = this.deps.calls.latest(turn.id, MOST_REPEATED_FAILURES);
    const [first] = latest;
    if (!first || latest.length < MOST_REPEATED_FAILURES) return false;
    if (!latest.every((call) => (call.state === 'failed' || call.state === 'refused') && isSame(call, first)))
      return false;
    const what = code(clipped(`${first.tool} ${first.subject}`.trim(), 80));
    this.deps.lifecycle.end(turn, 'failed', {
      text: t(
        `⚠️ Stopped: ${what} failed ${latest.length} times in a row. Tell me how to go on.`,
        `⚠️ 已停止：${what} 连续失败了 ${latest.length} 次。请告诉我接下来怎么做。`,
      ),
    });
    return true;
  }
}

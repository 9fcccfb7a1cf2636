// The built-in engine. Its step is one request to the model, or the compaction that has to come first.
import type { Compactor } from '../compaction/compactor.ts';
import { isFull, isTooShortToSummarise, seemsTooLong, sizeOf } from '../compaction/size.ts';
import type { Engine } from '../engines.ts';
import { ModelError, type ModelReply, textOfReply } from '../models/contract.ts';
import { incompleteReplyNote } from '../models/failures.ts';
import type { ModelInfo } from '../models/models.ts';
import type { AgentServices } from '../services.ts';
import { type Entry, withoutReasoning } from '../sessions/history.ts';
import { policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';
import type { ModelFallback } from './model-fallback.ts';
import { contextFor } from './old-pictures.ts';
import type { Withholding } from './withholding.ts';

/** In a row, with no reply between them. */
const MAX_COMPACTIONS = 2;
/** Stands for the reply to a message that is now withheld. */
const DECLINED: ModelReply = {
  blocks: [],
  stop: 'refusal',
  usage: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 },
};

interface Dependencies
  extends Pick<
    AgentServices,
    | 'db'
    | 'config'
    | 'sessions'
    | 'settings'
    | 'turns'
    | 'history'
    | 'caller'
    | 'lifecycle'
    | 'progress'
    | 'models'
    | 'toolbox'
    | 'replies'
    | 'contextBuilder'
    | 'limits'
  > {
  compactor: Compactor;
  fallback: ModelFallback;
  withholding: Withholding;
}

export class RequestStep implements Engine {
  readonly worksWhileWaiting = true;

  constructor(private readonly deps: Dependencies) {}

  async request(stored: Turn, signal: AbortSignal): Promise<void> {
    const { db, sessions, settings, history, contextBuilder, limits, toolbox } = this.deps;
    if (limits.apply(stored)) return;
    const system = settings.systemPrompt(sessions.byId(stored.sessionId));
    const turn = db.transaction(() => {
      history.enterEpoch(stored.sessionId, toolbox.hashWith(system));
      return contextBuilder.append(stored);
    });
    await this.#withModel(turn, signal, (model, window) => this.#askOrCompact(turn, model, system, window, signal));
  }

  async compact(turn: Turn, signal: AbortSignal): Promise<void> {
    const { limits, compactor, lifecycle } = this.deps;
    if (turn.compactions === 0 && limits.apply(turn)) return;
    await this.#withModel(turn, signal, async (model, window) => {
      if (turn.compactions === 0) await compactor.compact(turn, model, window, signal);
      lifecycle.end(turn, 'done');
    });
  }

  async #withModel(
    turn: Turn,
    signal: AbortSignal,
    work: (model: ModelInfo, window: number) => Promise<void>,
  ): Promise<void> {
    const { models, fallback, config } = this.deps;
    try {
      const model = models.info(turn.model);
      if (!model) throw new ModelError('unknown-model', '');
      await work(model, Math.min(model.contextTokens, config().limits.contextTokens));
    } catch (error) {
      if (!(error instanceof ModelError) || signal.aborted) throw error;
      fallback.modelFailed(turn, error);
    }
  }

  /** After a compaction the loop comes back here, past the limits again and with the facts restated. */
  async #askOrCompact(
    turn: Turn,
    model: ModelInfo,
    system: string,
    window: number,
    signal: AbortSignal,
  ): Promise<void> {
    const { db, history, compactor, withholding } = this.deps;
    const context = withholding.shownTo(model, contextFor(this.deps, turn));
    if (history.isCompactionAsked(turn.sessionId) || (turn.compactions === 0 && isFull(context, window))) {
      return compactor.compact(turn, model, window, signal);
    }
    try {
      const ask = (entries: Entry[], isFirst: boolean): Promise<ModelReply> =>
        this.#ask(turn, model, { system, entries, showsPreview: isFirst }, signal);
      const { result, isDeclined } = await withholding.around(turn, model, context, ask, { answers: true });
      signal.throwIfAborted();
      db.transaction(() => this.#store(turn, isDeclined ? DECLINED : result));
    } catch (error) {
      const isTooLong = error instanceof ModelError && ['overflow', 'truncated'].includes(error.failure);
      if (!isTooLong || turn.compactions >= MAX_COMPACTIONS) throw error;
      if (turn.compactions === 0 && isTooShortToSummarise(context)) throw error;
      // The provider knows better than the catalogue: the window is smaller than what it has just refused.
      await compactor.compact(turn, model, Math.min(window, sizeOf(context)) * 0.8, signal);
    }
  }

  /** A refusal rejects with the failure `content`, whether it came as an error or as a reply. */
  async #ask(
    turn: Turn,
    model: ModelInfo,
    { system, entries, showsPreview }: { system: string; entries: Entry[]; showsPreview: boolean },
    signal: AbortSignal,
  ): Promise<ModelReply> {
    const { sessions, settings, history, caller, progress, toolbox } = this.deps;
    // Ollama cuts what does not fit and answers the rest. Its window may be larger than we know, so its count decides.
    const mayBeCut = seemsTooLong({ system, tools: toolbox.specs() }, entries, model.contextTokens);
    const spare = settings.fallbackModel(sessions.byId(turn.sessionId));
    const askWith = async (messages: Entry[]): Promise<ModelReply> => {
      const reply = await caller.call(
        turn,
        model,
        () => ({
          system,
          tools: toolbox.specs(),
          thinking: settings.thinking(sessions.byId(turn.sessionId)),
          messages,
          forbidTools: policyOf(turn).tools === 'none',
        }),
        signal,
        {
          preview: showsPreview && !mayBeCut ? progress.preview(turn, signal) : undefined,
          hasFallback: spare !== undefined && spare.id !== model.id,
        },
      );
      const { input, cacheRead, cacheWrite } = reply.usage;
      if (reply.stop === 'refusal') throw new ModelError('content', textOfReply(reply));
      if (mayBeCut && input + cacheRead + cacheWrite <= model.contextTokens) throw new ModelError('truncated', '');
      return reply;
    };
    try {
      return await askWith(entries);
    } catch (error) {
      if (!(error instanceof ModelError && error.failure === 'signature')) throw error;
      // It would be refused for ever, so a new epoch leaves the stored reasoning behind.
      history.beginEpoch(turn.sessionId);
      return askWith(entries.map(withoutReasoning));
    }
  }

  #store(turn: Turn, reply: ModelReply): void {
    const { replies } = this.deps;
    const { input, cacheRead, cacheWrite, output } = reply.usage;
    // With a card still open there is nothing more to say, and the card says it.
    const isQuiet = reply.stop === 'end' && replies.isWaiting(turn);
    const fault = isQuiet ? undefined : incompleteReplyNote(reply, textOfReply(reply));
    replies.store(turn, { ...reply, measured: input + cacheRead + cacheWrite + output, fault });
  }
}

// Every request to a model goes through here, so all are retried in the same way, and failed ones are counted in the cost too.
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { type Listener, ModelError, type ModelReply, type ModelRequest } from '../models/contract.ts';
import { failureText } from '../models/failures.ts';
import type { ModelInfo, Models } from '../models/models.ts';
import { withRetries } from '../models/retry.ts';
import type { Preview } from '../turns/progress.ts';
import type { Turn } from '../turns/turns.ts';
import type { Budget } from './budget.ts';

const RETRYING = t('_The model is not answering. Trying again…_', '_模型没有响应，正在重试…_');
const RATE_LIMITED = t('_The model is over its rate limit. Waiting…_', '_模型触发了限流，正在等待…_');

export class ModelCaller {
  constructor(
    private readonly models: Models,
    private readonly budget: Budget,
  ) {}

  /** `request` is asked for again on each attempt. */
  async call(
    turn: Turn,
    model: ModelInfo,
    request: () => Omit<ModelRequest, 'model'>,
    signal: AbortSignal,
    { preview, hasFallback = false }: { preview?: Preview; hasFallback?: boolean } = {},
  ): Promise<ModelReply> {
    const provider = await this.models.provider(model).catch((error: unknown) => {
      throw error instanceof Problem ? new ModelError('unreachable', error.message) : error;
    });
    const listener: Listener = {
      onText: (delta) => preview?.append(delta),
      onWasted: (usage) => this.budget.spend(turn, model, usage),
    };
    const onRetry = ({ isRateLimit }: ModelError): void => preview?.restart(isRateLimit ? RATE_LIMITED : RETRYING);
    try {
      const attempt = (): Promise<ModelReply> =>
        provider.complete(
          { ...request(), model: model.model, cacheKey: `nodgate-${turn.rootSessionId}` },
          listener,
          signal,
        );
      const reply = await withRetries(attempt, { onRetry, hasFallback }, signal);
      this.budget.spend(turn, model, reply.usage);
      this.models.health.set(model.provider, { state: 'up' });
      return reply;
    } catch (error) {
      if (error instanceof ModelError && error.failure !== 'content' && !signal.aborted)
        this.models.health.set(model.provider, { state: 'down', reason: failureText(error, model.label) });
      throw error;
    } finally {
      preview?.close();
    }
  }
}

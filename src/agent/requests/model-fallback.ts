// When a turn's model has failed after all retries, the fallback model takes over, or the turn waits for the model
// or for a person.
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { modelButtons } from '../models/buttons.ts';
import type { ModelError } from '../models/contract.ts';
import { isTemporary } from '../models/errors.ts';
import { failureText } from '../models/failures.ts';
import type { AgentServices } from '../services.ts';
import { policyOf } from '../turns/turn-policy.ts';
import type { Turn } from '../turns/turns.ts';

type Dependencies = Pick<
  AgentServices,
  'db' | 'sessions' | 'settings' | 'turns' | 'history' | 'lifecycle' | 'models' | 'outbox' | 'log'
>;

export class ModelFallback {
  constructor(private readonly deps: Dependencies) {}

  modelFailed(turn: Turn, error: ModelError): void {
    const { db, sessions, settings, turns, history, lifecycle, models, outbox, log } = this.deps;
    const isWaiting = turn.waitingSince !== null;
    if (!isWaiting) log.warn({ model: turn.model, failure: error.failure }, `the model failed: ${error.message}`);
    const label = models.info(turn.model)?.label ?? turn.model;
    // A wrong key or an empty account is the owner's to fix, and must not be hidden by another model's bill.
    const spare = isTemporary(error) ? settings.fallbackModel(sessions.byId(turn.sessionId)) : undefined;
    if (spare && spare.id !== turn.model) {
      const [down, up] = [plain(label), plain(spare.label)];
      db.transaction(() => {
        turns.setModel(turn.id, spare.id);
        if (isWaiting) return;
        outbox.send(turn.address, {
          text: t(
            `↪️ ${down} is down, so ${up} takes over this task.`,
            `↪️ ${down} 暂时不可用，这个任务改由 ${up} 接手。`,
          ),
          tone: 'quiet',
        });
      });
      return;
    }
    if (isTemporary(error) && policyOf(turns.rootOf(turn)).waitsForModel) {
      db.transaction(() => {
        // Both models were down, so the next attempt begins with the first again.
        if (spare) turns.setModel(turn.id, settings.model(sessions.byId(turn.sessionId)));
        lifecycle.waitForModel(
          turn,
          verbatim(`${plain(label)}: ${code(clipped(error.message, 200))}`),
          error.retryAfterMs,
        );
      });
      return;
    }
    // A `/compact` that failed must not be tried again before every later request.
    history.setCompactionAsked(turn.sessionId, false);
    const others = models.featured().filter(({ id }) => id !== turn.model);
    lifecycle.pause(turn, {
      text: failureText(error, label),
      buttons: [[{ label: t('Try again', '重试'), command: `/retry ${turn.id}` }], ...modelButtons(others)],
    });
  }
}

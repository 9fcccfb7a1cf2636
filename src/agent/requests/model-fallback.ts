// When a turn's model has failed after all retries, the fallback model takes over, or the turn pauses for a person.
import { plain } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { modelButtons } from '../models/buttons.ts';
import type { ModelError, ModelFailure } from '../models/contract.ts';
import { failureText } from '../models/failures.ts';
import type { AgentServices } from '../services.ts';
import type { Turn } from '../turns/turns.ts';

/** A wrong key or an empty account is the owner's to fix, and must not be hidden by another model's bill. */
const DOWN: ModelFailure[] = ['unreachable', 'busy'];

type Dependencies = Pick<
  AgentServices,
  'db' | 'sessions' | 'settings' | 'turns' | 'history' | 'lifecycle' | 'models' | 'outbox' | 'log'
>;

export class ModelFallback {
  constructor(private readonly deps: Dependencies) {}

  modelFailed(turn: Turn, error: ModelError): void {
    const { db, sessions, settings, turns, history, lifecycle, models, outbox, log } = this.deps;
    log.warn({ model: turn.model, failure: error.failure }, `the model failed: ${error.message}`);
    const label = models.info(turn.model)?.label ?? turn.model;
    const spare = DOWN.includes(error.failure) ? settings.fallbackModel(sessions.byId(turn.sessionId)) : undefined;
    if (spare && spare.id !== turn.model) {
      const [down, up] = [plain(label), plain(spare.label)];
      db.transaction(() => {
        turns.setModel(turn.id, spare.id);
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
    // A `/compact` that failed must not be tried again before every later request.
    history.setCompactionAsked(turn.sessionId, false);
    const others = models.featured().filter(({ id }) => id !== turn.model);
    lifecycle.pause(turn, {
      text: failureText(error, label),
      buttons: [[{ label: t('Try again', '重试'), command: `/retry ${turn.id}` }], ...modelButtons(others)],
    });
  }
}

import { z } from 'zod';
import { THINKING_LEVELS } from '../../config/schema.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { THINKING_NAMES } from '../labels.ts';
import { type ModelInfo, type Models, nearestLevel } from '../models/models.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Settings } from '../sessions/settings.ts';

export function updateSessionSettings(sessions: Sessions, settings: Settings, models: Models): Tool {
  const resolved = (name: string): ModelInfo => {
    const found = models.resolve(name);
    if ('model' in found) return found.model;
    // It may be newer than the providers' lists, and then the next try finds it.
    void models.refresh();
    throw new Error(
      `Nothing changed: "${name}" is not exactly one model. Candidates: ${found.candidates.map(({ id }) => id).join(', ')}.`,
    );
  };

  return defineTool({
    name: 'update_session_settings',
    description:
      "Change this session's model or thinking level when the person asks. Thinking applies from the next request, the model from the next turn.",
    input: z.strictObject({
      model: z.string().optional().describe('A rough name is enough, such as "opus"'),
      thinking: z.enum(THINKING_LEVELS).optional(),
      reason: z.string().describe("One short line, in the person's language"),
    }),
    listed: true,
    covers: t('any change of model or thinking', '切换模型和调整思考强度'),
    barredFrom: ['automation', 'child'],
    plan: ({ model: name, thinking, reason }, { sessionId }) => {
      if (!name && !thinking) throw new Error('Give a model, a thinking level, or both.');
      const session = sessions.byId(sessionId);
      const was = { model: settings.model(session), thinking: settings.thinking(session) };
      const old = models.info(was.model);
      const named = name ? resolved(name) : undefined;
      const model = named?.id === was.model ? undefined : named;
      const target = model ?? old;
      const level = old ? nearestLevel(old, was.thinking) : was.thinking;
      const applied = thinking && target ? nearestLevel(target, thinking) : thinking;
      if (!model && (applied ?? level) === level) {
        const text = `Nothing to change: the model is ${was.model} and thinking is ${level} already.`;
        return {
          title: t('Keep the settings', '保持当前设置'),
          subject: was.model,
          effects: [],
          run: () => ({ text }),
        };
      }

      const lines: Text[] = [];
      if (model) {
        const change = old?.provider === model.provider ? [old.model, model.model] : [was.model, model.id];
        lines.push(t(`Model: ${change.map(code).join(' → ')}`, `模型：${change.map(code).join(' → ')}`));
      }
      if (applied && applied !== level) {
        const [from, to] = [THINKING_NAMES[level], THINKING_NAMES[applied]];
        lines.push(t(`Thinking: ${from.en} → ${to.en}`, `思考强度：${from.zh} → ${to.zh}`));
      }
      const said = plain(clipped(reason, 200));
      if (said) lines.push(t(`Reason: ${said}`, `理由：${said}`));

      const told = [
        model && `The model is ${model.id} from the next turn; this turn stays on the current one.`,
        applied &&
          `Thinking is ${applied}${applied === thinking ? '' : ` (the nearest to ${thinking} that the model has)`} from the next request.`,
      ];
      return {
        title: model ? t('Switch model', '切换模型') : t('Change thinking', '调整思考强度'),
        subject: [model?.model, thinking].filter(Boolean).join(', '),
        effects: [{ kind: 'settings' }],
        atomic: true,
        preview: () => ({ lines }),
        run: () => ({
          text: told.filter(Boolean).join(' '),
          commit: () => sessions.choose(sessionId, { model: model?.id, thinking }),
        }),
      };
    },
  });
}

// `update_session_settings` for a turn on another engine: the model is one of the engine's own.
import { z } from 'zod';
import { THINKING_NAMES } from '../../agent/labels.ts';
import { THINKING_LEVELS } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { code } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { EngineSessions } from './engine-sessions.ts';

export const SETTINGS_TOOL = 'update_session_settings';

export function settingsTool(
  { sessions, toolbox, engineSessions }: Pick<Core, 'sessions' | 'toolbox'> & { engineSessions: EngineSessions },
  engine: string,
): Tool {
  return defineTool({
    name: SETTINGS_TOOL,
    description: '',
    covers: toolbox.get(SETTINGS_TOOL)?.covers,
    input: z.object({ model: z.string().optional(), thinking: z.enum(THINKING_LEVELS).optional() }),
    plan: ({ model, thinking }, { sessionId }) => {
      if (!model && !thinking) throw new Error('Give a model, a thinking level, or both.');
      const level = thinking && THINKING_NAMES[thinking];
      const lines = [
        model && t(`Model: ${code(model)}`, `模型：${code(model)}`),
        level && t(`Thinking: ${level.en}`, `思考强度：${level.zh}`),
      ];
      return {
        title: model ? t('Switch model', '切换模型') : t('Change thinking', '调整思考强度'),
        subject: [model, thinking].filter(Boolean).join(', '),
        effects: [{ kind: 'settings' }],
        atomic: true,
        preview: () => ({ lines: lines.filter((line) => !!line) }),
        run: () => ({
          text: 'Done. It applies from the next turn.',
          commit: () => {
            if (model) engineSessions.set(sessionId, engine, { model });
            sessions.choose(sessionId, { thinking });
          },
        }),
      };
    },
  });
}

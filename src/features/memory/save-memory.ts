import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Preview, type Tool } from '../../tools/contract.ts';
import type { Memories, Memory } from './memories.ts';
import { NONE_FOR_GUESTS, PERSONAL, sessionScope } from './scope.ts';
import { labelOf } from './views.ts';

const THIS_SESSION_ONLY = t(
  'Only this session uses it. You can still find it in /memory afterwards.',
  '仅本会话使用，之后仍可在 /memory 中查看。',
);

/** Shows the whole new text, and the whole text that it replaces. */
export function previewOf(memory: Omit<Memory, 'id' | 'savedAt'>, replaced?: Memory): Preview {
  const old = replaced && code(replaced.content);
  return {
    block: { language: '', text: memory.content },
    lines: [
      labelOf(memory),
      ...(memory.kind === 'session' ? [THIS_SESSION_ONLY] : []),
      ...(old ? [t(`Replaces: ${old}`, `将替换：${old}`)] : []),
    ],
  };
}

export function saveMemory(memories: Memories): Tool {
  return defineTool({
    name: 'save_memory',
    description:
      'Remember for later sessions a fact or preference (semantic) or how to do something (procedural); or keep a note for this session only (session). The same title replaces. No secrets.',
    listed: true,
    input: z.object({
      title: z.string().trim().min(1).max(30),
      content: z.string().trim().min(1).max(200),
      kind: z.enum(['semantic', 'procedural', 'session']),
    }),
    covers: t('any saving of a memory', '保存任何记忆'),
    editable: 'content',
    plan: (input, { audience, sessionId }) => {
      if (audience === 'guest') throw new Error(NONE_FOR_GUESTS);
      if (audience === 'group') {
        throw new Error(
          "Personal memories and session notes are saved only in an owner's private chat. For a fact about this project, use update_project_memory.",
        );
      }
      const isNote = input.kind === 'session';
      const memory = { ...input, scope: isNote ? sessionScope(sessionId) : PERSONAL };
      const replaced = (): Memory | undefined => memories.byTitle(memory.scope, input.title);
      const saved = isNote ? 'Saved for this session only' : 'Saved';
      return {
        title: t('Save a memory', '保存记忆'),
        subject: input.title,
        effects: [{ kind: 'save' }],
        atomic: true,
        preview: () => previewOf(memory, replaced()),
        run: () => ({
          text: replaced() ? `${saved}, in place of the memory of that title.` : `${saved}.`,
          commit: () => memories.save(memory),
        }),
      };
    },
  });
}

import { z } from 'zod';
import { code } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { defineTool, type Preview, type Tool } from '../contract.ts';
import type { Memories, Memory } from './memories.ts';
import { NONE_FOR_GUESTS, PERSONAL } from './scope.ts';
import { labelOf } from './views.ts';

/** The whole of the new text, and of the one that it takes the place of. */
export function previewOf(memory: Omit<Memory, 'id' | 'savedAt'>, replaced?: Memory): Preview {
  const old = replaced && code(replaced.content);
  return {
    block: { language: '', text: memory.content },
    lines: [labelOf(memory), ...(old ? [t(`Replaces: ${old}`, `将替换：${old}`)] : [])],
  };
}

export function saveMemory(memories: Memories): Tool {
  return defineTool({
    name: 'save_memory',
    description:
      'Remember for later sessions: a fact or preference (semantic), how to do something (procedural), or what happened here (session; fades first). The same title replaces. No secrets.',
    listed: true,
    input: z.object({
      title: z.string().trim().min(1).max(30),
      content: z.string().trim().min(1).max(200),
      kind: z.enum(['semantic', 'procedural', 'session']),
    }),
    covers: t('any saving of a memory', '保存任何记忆'),
    editable: 'content',
    plan: (input, { audience }) => {
      if (audience === 'guest') throw new Error(NONE_FOR_GUESTS);
      if (audience === 'group') {
        throw new Error(
          "Personal memories are saved only in an owner's private chat. For a fact about this project, use update_project_memory.",
        );
      }
      const memory = { ...input, scope: PERSONAL };
      return {
        title: t('Save a memory', '保存记忆'),
        subject: input.title,
        effects: [{ kind: 'save' }],
        atomic: true,
        preview: () => previewOf(memory, memories.titled(input.title)),
        run: () => ({
          text: memories.titled(input.title) ? 'Saved, in place of the memory of that title.' : 'Saved.',
          commit: () => memories.save(memory),
        }),
      };
    },
  });
}

import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { contextRootOf } from '../../system/project.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { planToForget, requireMemory } from './forget-memory.ts';
import type { Memories, Memory } from './memories.ts';
import { previewOf } from './save-memory.ts';
import { NONE_FOR_GUESTS } from './scope.ts';

export function updateProjectMemory(memories: Memories): Tool {
  return defineTool({
    name: 'update_project_memory',
    description:
      'Add, replace or remove a note that later sessions in this project are told, also in groups: a convention, a command, a decision. Nothing personal or secret.',
    keywords: 'remember convention repository 项目 记忆 记住 约定',
    input: z.object({
      action: z.enum(['add', 'replace', 'remove']),
      id: z.int().optional().describe('The entry to replace or remove, as search_memory gives it'),
      content: z.string().trim().min(1).max(240).optional().describe('The text to add, or to replace it with'),
    }),
    covers: t("any change to the project's memory", '对项目记忆的任何修改'),
    editable: 'content',
    plan: ({ action, id, content }, { audience, cwd }) => {
      if (audience === 'guest') throw new Error(NONE_FOR_GUESTS);
      const scope = contextRootOf(cwd);
      const named = (): Memory => {
        if (id === undefined) throw new Error(`To ${action} an entry, give its id. search_memory finds it.`);
        return requireMemory(memories, [scope], id);
      };
      if (action === 'remove') return planToForget(memories, named());
      if (content === undefined) throw new Error(`To ${action} an entry, give its content.`);
      const entry = { scope, kind: 'project', title: '', content } as const;
      const replaced = action === 'replace' ? named() : undefined;
      return {
        title: t('Save to project memory', '保存项目记忆'),
        subject: content,
        effects: [{ kind: 'save' }],
        atomic: true,
        preview: () => previewOf(entry, replaced),
        run: () => ({
          text: `Saved for the project ${JSON.stringify(scope)}.`,
          commit: () => {
            if (replaced) memories.forget(replaced.id);
            memories.save(entry);
          },
        }),
      };
    },
  });
}

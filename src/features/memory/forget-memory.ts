import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { defineTool, type Plan, type Tool } from '../../tools/contract.ts';
import type { Memories, Memory } from './memories.ts';
import { scopesAt } from './scope.ts';
import { labelOf } from './views.ts';

/** A memory outside `scopes` gives the same error as one that does not exist, so an id reveals nothing. */
export function requireMemory(memories: Memories, scopes: string[], id: number): Memory {
  const memory = memories.byId(scopes, id);
  if (!memory) throw new Error(`There is no memory ${id} here. Replacing one changes its id: use search_memory.`);
  return memory;
}

export function planToForget(memories: Memories, memory: Memory): Plan {
  return {
    title: t('Forget a memory', '删除记忆'),
    subject: memory.title || memory.content,
    effects: [{ kind: 'save' }],
    atomic: true,
    preview: () => ({ block: { language: '', text: memory.content }, lines: [labelOf(memory)] }),
    run: () => ({ text: 'Forgotten.', commit: () => memories.forget(memory.id) }),
  };
}

export function forgetMemory(memories: Memories): Tool {
  return defineTool({
    name: 'forget_memory',
    description: 'Delete a memory that is wrong or no longer wanted, by the id that search_memory gives.',
    keywords: 'delete remove memories 记忆 忘记 忘掉 删除',
    input: z.object({ id: z.int() }),
    covers: t('any deletion of a memory', '删除任何记忆'),
    plan: ({ id }, context) => planToForget(memories, requireMemory(memories, scopesAt(context), id)),
  });
}

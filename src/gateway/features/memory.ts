import { memoryCommand } from '../../commands/memory.ts';
import { forgetMemory } from '../../tools/memory/forget-memory.ts';
import { Memories } from '../../tools/memory/memories.ts';
import { recall } from '../../tools/memory/recall.ts';
import { saveMemory } from '../../tools/memory/save-memory.ts';
import { searchMemory } from '../../tools/memory/search-memory.ts';
import { updateProjectMemory } from '../../tools/memory/update-project-memory.ts';
import type { Feature, Parts } from './contract.ts';

export function memory({ db, config, built }: Parts): Feature {
  const memories = new Memories(db);
  return {
    tools: [
      saveMemory(memories),
      updateProjectMemory(memories),
      searchMemory(memories, config),
      forgetMemory(memories),
    ],
    commands: [memoryCommand(memories, () => built().settings)],
    pages: {
      memories: async (query) => (await import('../../console/views/memories.ts')).memoriesPage(memories, query),
    },
    inform: (occasion) => recall(memories, occasion, config().timezone),
  };
}

import type { Feature, Parts } from '../../gateway/feature.ts';
import { memoryCommand } from './command.ts';
import { forgetMemory } from './forget-memory.ts';
import { Memories } from './memories.ts';
import { recall } from './recall.ts';
import { saveMemory } from './save-memory.ts';
import { searchMemory } from './search-memory.ts';
import { updateProjectMemory } from './update-project-memory.ts';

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
      memories: async (query) => (await import('./page.ts')).memoriesPage(memories, query),
    },
    inform: (occasion) => recall(memories, occasion, config().timezone),
  };
}

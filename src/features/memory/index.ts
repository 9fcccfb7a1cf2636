// What the agent remembers: personal facts, project notes and session notes.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { memoryCommand } from './command.ts';
import { forgetMemory } from './forget-memory.ts';
import { Memories } from './memories.ts';
import { recall } from './recall.ts';
import { saveMemory } from './save-memory.ts';
import { searchMemory } from './search-memory.ts';
import { NOTES_OF_FORGOTTEN_RUNS } from './sweep.ts';
import { updateProjectMemory } from './update-project-memory.ts';

export function memory(core: Core): Feature {
  const memories = new Memories(core.db);
  return {
    tools: [saveMemory(memories), updateProjectMemory(memories), searchMemory(memories, core), forgetMemory(memories)],
    commands: [memoryCommand(memories, core)],
    pages: {
      memories: async (query) => (await import('./page.ts')).memoriesPage(memories, query),
    },
    sweeps: [NOTES_OF_FORGOTTEN_RUNS],
    onForget: ({ id }) => memories.eraseNotesOf(id),
    context: (request) => recall(memories, request, core.config().timezone),
  };
}

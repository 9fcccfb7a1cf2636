import type { AgentParts } from '../agent/assemble.ts';
import type { Health } from '../channels/contract.ts';
import type { ConfigStore } from '../config/store.ts';
import type { ProjectSandboxes } from '../sandbox/project-sandboxes.ts';
import type { Jobs } from '../tools/shell/jobs.ts';

/** All that the core's commands are built from. Each file picks what it needs. */
export interface CommandParts extends AgentParts {
  store: ConfigStore;
  sandboxes: ProjectSandboxes;
  jobs: Jobs;
  channels: { health(): Map<string, Health> };
}

import type { Config } from './schema.ts';

/** The files and folders named in the config that run, or instruct the agent, without anyone being asked. */
export function selfRunning(config: Config): string[] {
  return config.skills.folders;
}

import type { AgentConfig, Config } from '../config/schema.ts';

/** Every agent, by name. */
export class Agents {
  constructor(private readonly config: () => Config) {}

  all(): Map<string, AgentConfig> {
    return new Map(Object.entries(this.config().agents));
  }

  get(name: string): AgentConfig | undefined {
    return this.all().get(name);
  }
}

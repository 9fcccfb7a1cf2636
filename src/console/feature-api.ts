// The JSON of the console pages that features serve. Types only, so that the page can import it.
// The rules at the top of api.ts apply here too.
import type { Action, Choice, Markdown } from './api.ts';

export interface SchedulesPage {
  schedules: {
    code: string;
    name: string;
    state: 'active' | 'paused' | 'finished';
    nextAt?: number;
    isFailing: boolean;
    /** With the state of a watch, or of a run that has not ended. */
    when: Markdown;
    details: Markdown;
    runs: Markdown[];
    actions: Action[];
  }[];
}

export interface MemoriesPage {
  memories: {
    id: number;
    kind: string;
    title: string;
    content: string;
    project?: string;
    savedAt: number;
    remove: string;
  }[];
  earlier?: string;
}

export interface SkillsPage {
  skills: {
    name: string;
    description: string;
    origin: 'own' | 'added' | 'built-in';
    source: string;
    fault?: string;
    remove?: string;
  }[];
}

export interface AgentView {
  name: string;
  /** Only a stored one can be changed here. Any can be saved under a new name. */
  origin: 'config' | 'stored' | 'built-in';
  description: string;
  persona: string;
  model?: string;
  mode?: string;
  /** The names from `AgentsPage.tools` that it may use. */
  tools: string[];
}

export interface AgentsPage {
  agents: AgentView[];
  /** Every tool, and a prefix ending in `*` for each plugin and MCP server. */
  tools: { name: string; group: string }[];
  models: Choice[];
  modes: Choice[];
}

/** `GET /api/<name>`, as for `Pages`. */
export interface FeaturePages {
  schedules: SchedulesPage;
  memories: MemoriesPage;
  skills: SkillsPage;
  agents: AgentsPage;
}

// PUT /api/agents/<name>   an `AgentView` without `name` and `origin`; DELETE removes it

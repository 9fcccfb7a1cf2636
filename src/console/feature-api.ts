// The JSON of the console pages that features serve. Types only, so that the page can import it.
// The rules at the top of api.ts apply here too.
import type { Action, Choice, Markdown } from './api.ts';

export interface SchedulesPage {
  schedules: {
    code: string;
    name: string;
    state: 'active' | 'paused' | 'finished';
    nextAt?: number;
    /** The time zone that its times are meant in. */
    zone: string;
    isWatch: boolean;
    isFailing: boolean;
    /** With the state of a watch, or of a run that has not ended. */
    when: Markdown;
    details: Markdown;
    runs: Markdown[];
    actions: Action[];
  }[];
  earlier?: string;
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
    /** `DELETE /api/skills/<id>` removes one of the user's own. */
    id: string;
    name: string;
    description: string;
    origin: 'own' | 'added' | 'built-in';
    folder: string;
    body: Markdown;
    fault?: string;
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
  /** Its other settings. The form sends them back, so that a copy keeps every limit. */
  base?: object;
  /** Those of them that the person should know of. */
  otherLimits?: Markdown;
  /** Sent back with an edit, which is refused if the agent has changed since. Left out to make a new agent. */
  version?: string;
  /** What deleting it would do to those that use it. */
  inUse?: Markdown;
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

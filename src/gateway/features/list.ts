import { agents } from './agents.ts';
import { automations } from './automations.ts';
import { browser } from './browser.ts';
import { calendar } from './calendar.ts';
import { checklist } from './checklist.ts';
import { connectors } from './connectors.ts';
import type { Feature, Parts } from './contract.ts';
import { desktop } from './desktop.ts';
import { flowcharts } from './flowcharts.ts';
import { hooks } from './hooks.ts';
import { images } from './images.ts';
import { instructions } from './instructions.ts';
import { knowledge } from './knowledge.ts';
import { mcpIn } from './mcp-in.ts';
import { memory } from './memory.ts';
import { messaging } from './messaging.ts';
import { plugins } from './plugins.ts';
import { pruning } from './pruning.ts';
import { ruleNames } from './rule-names.ts';
import { scripts } from './scripts.ts';
import { skills } from './skills.ts';
import { visitors } from './visitors.ts';
import { web } from './web.ts';

export const FEATURES: ((parts: Parts) => Feature)[] = [
  agents,
  instructions,
  checklist,
  memory,
  skills,
  knowledge,
  automations,
  calendar,
  messaging,
  hooks,
  plugins,
  mcpIn,
  visitors,
  web,
  scripts,
  images,
  flowcharts,
  browser,
  desktop,
  pruning,
  ruleNames,
  connectors,
];

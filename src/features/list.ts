import type { Feature, Parts } from '../gateway/feature.ts';
import { pruning } from '../gateway/pruning/pruning.ts';
import { ruleNames } from '../gateway/rule-names.ts';
import { agents } from './agents/index.ts';
import { automations } from './automations/index.ts';
import { browser } from './browser/index.ts';
import { calendar } from './calendar/index.ts';
import { checklist } from './checklist/index.ts';
import { connectors } from './connectors/index.ts';
import { desktop } from './desktop/index.ts';
import { flowcharts } from './flowcharts/index.ts';
import { hooks } from './hooks/index.ts';
import { images } from './images/index.ts';
import { instructions } from './instructions/index.ts';
import { knowledge } from './knowledge/index.ts';
import { mcpIn } from './mcp-client/index.ts';
import { visitors } from './mcp-server/index.ts';
import { memory } from './memory/index.ts';
import { messaging } from './messaging/index.ts';
import { plugins } from './plugins/index.ts';
import { scripts } from './scripts/index.ts';
import { skills } from './skills/index.ts';
import { web } from './web/index.ts';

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

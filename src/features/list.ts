// Every feature. To remove one, delete its folder and its two lines here.
import type { FeatureFactory } from '../gateway/register.ts';
import { agents } from './agents/index.ts';
import { automations } from './automations/index.ts';
import { browser } from './browser/index.ts';
import { calendar } from './calendar/index.ts';
import { checklist } from './checklist/index.ts';
import { connectors } from './connectors/index.ts';
import { desktop } from './desktop/index.ts';
import { engines } from './engines/index.ts';
import { flowcharts } from './flowcharts/index.ts';
import { hooks } from './hooks/index.ts';
import { images } from './images/index.ts';
import { instructions } from './instructions/index.ts';
import { knowledge } from './knowledge/index.ts';
import { mcpClient } from './mcp-client/index.ts';
import { mcpServer } from './mcp-server/index.ts';
import { memory } from './memory/index.ts';
import { messaging } from './messaging/index.ts';
import { plugins } from './plugins/index.ts';
import { scripts } from './scripts/index.ts';
import { skills } from './skills/index.ts';
import { voice } from './voice/index.ts';
import { web } from './web/index.ts';

/** The order is that of their tools, commands and facts. Changing it changes the prompt. */
export const FEATURES: FeatureFactory[] = [
  agents,
  engines,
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
  mcpClient,
  mcpServer,
  web,
  scripts,
  images,
  flowcharts,
  browser,
  desktop,
  connectors,
  voice,
];

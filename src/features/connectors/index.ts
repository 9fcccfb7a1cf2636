// Lets the model list what the gateway is connected to.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { listConnectors } from './list-connectors.ts';

export function connectors(core: Core): Feature {
  return { tools: [listConnectors(core)] };
}

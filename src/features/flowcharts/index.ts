// Draws flowcharts as pictures.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { drawFlowchart } from './tool.ts';

export function flowcharts(core: Core): Feature {
  return { tools: [drawFlowchart(core)] };
}

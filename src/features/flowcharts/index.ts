import type { Feature, Parts } from '../../gateway/feature.ts';
import { drawFlowchart } from './tool.ts';

export function flowcharts({ env }: Parts): Feature {
  return { tools: [drawFlowchart(env)] };
}

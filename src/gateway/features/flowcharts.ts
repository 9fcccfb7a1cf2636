import { drawFlowchart } from '../../tools/flowchart/tool.ts';
import type { Feature, Parts } from './contract.ts';

export function flowcharts({ env }: Parts): Feature {
  return { tools: [drawFlowchart(env)] };
}

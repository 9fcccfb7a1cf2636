import type { Feature, Parts } from '../../gateway/feature.ts';
import { desktopTool } from './tool.ts';

export function desktop({ freshConfig, env }: Parts): Feature {
  return { tools: [desktopTool(() => freshConfig().desktop, env)] };
}

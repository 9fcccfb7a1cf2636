import { desktopTool } from '../../tools/desktop/tool.ts';
import type { Feature, Parts } from './contract.ts';

export function desktop({ freshConfig, env }: Parts): Feature {
  return { tools: [desktopTool(() => freshConfig().desktop, env)] };
}

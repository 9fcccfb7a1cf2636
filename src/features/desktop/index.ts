// Screenshots, mouse and keyboard.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { desktopTool } from './tool.ts';

export function desktop({ freshConfig, env }: Core): Feature {
  return { tools: [desktopTool(() => freshConfig().desktop, env)] };
}

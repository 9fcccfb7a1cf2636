// Lets the agent take screenshots, and use the mouse and keyboard.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { desktopTool } from './tool.ts';

export function desktop(core: Core): Feature {
  return { tools: [desktopTool(core)] };
}

// A real browser that the agent can drive. Every request that it makes is checked against the approval rules.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import type { BrowserController } from './controller.ts';
import { networkRules } from './rules.ts';
import { browserTool } from './tool.ts';

export function browser(core: Core): Feature {
  const rules = networkRules(core);
  let controller: BrowserController | undefined;
  const load = async (): Promise<BrowserController> => {
    const { BrowserController } = await import('./controller.ts');
    controller ??= new BrowserController({ ...core, ...rules });
    return controller;
  };
  return {
    tools: [browserTool({ ...rules, load, loaded: () => controller })],
    onTurnReported: ({ sessionId }) => controller?.windows.turnEnded(sessionId),
    disconnect: () => controller?.windows.closeAll(),
  };
}

// The owner's own commands, run around a call and at the end of a task.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { HookRunner } from './runner.ts';
import { ToolHooks } from './tool-hooks.ts';
import { TurnHooks } from './turn-hooks.ts';

export function hooks(core: Core): Feature {
  const runner = new HookRunner(core);
  const turnHooks = new TurnHooks({ ...core, runner });
  return {
    toolHook: new ToolHooks(core.config, runner),
    onTurnReported: (report) => turnHooks.queue(report),
    onForget: ({ id }) => turnHooks.dropFor(id),
    start: () => turnHooks.start(),
    close: () => turnHooks.close(),
  };
}

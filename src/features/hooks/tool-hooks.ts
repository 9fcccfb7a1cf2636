// The hooks before and after a call. Only the exit code decides, so nothing that one prints can approve or edit.
import { matchesTool } from '../../approval/rules.ts';
import type { HookConfig } from '../../config/schema/hooks.ts';
import type { Config } from '../../config/schema.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { ToolResult } from '../../tools/contract.ts';
import type { HookedCall, ToolHook } from '../../tools/hook.ts';
import type { HookResult, HookRunner } from './runner.ts';

type ToolHookEvent = 'beforeTool' | 'afterTool';

export class ToolHooks implements ToolHook {
  constructor(
    private readonly config: () => Config,
    private readonly runner: HookRunner,
  ) {}

  appliesTo(tool: string): boolean {
    return this.#hooksFor('beforeTool', tool).length + this.#hooksFor('afterTool', tool).length > 0;
  }

  async before(call: HookedCall, signal: AbortSignal): Promise<{ block?: Text; notes: string[] }> {
    const notes: string[] = [];
    for (const hook of this.#hooksFor('beforeTool', call.tool)) {
      const ran = await this.runner.run(hook, this.#encodeEvent('beforeTool', call), signal);
      const name = this.runner.nameOf(hook);
      if (ran.rejected || ran.fault) return { block: whyBlocked(name, ran), notes };
      notes.push(...noteOf(name, ran));
    }
    return { notes };
  }

  async after(call: HookedCall, { text, failed = false }: ToolResult, signal: AbortSignal): Promise<string[]> {
    const notes: string[] = [];
    for (const hook of this.#hooksFor('afterTool', call.tool)) {
      const ran = await this.runner.run(hook, this.#encodeEvent('afterTool', call, { text, failed }), signal);
      notes.push(...noteOf(this.runner.nameOf(hook), ran));
    }
    return notes;
  }

  #hooksFor(event: ToolHookEvent, tool: string): HookConfig[] {
    return this.config().hooks[event].filter(({ tools = ['*'] }) => tools.some((name) => matchesTool(name, tool)));
  }

  #encodeEvent(event: ToolHookEvent, { tool, input, context }: HookedCall, result?: ToolResult): string {
    const { sessionId: session, address, cwd, audience } = context;
    const { channel, chat } = address;
    return this.runner.encode({ event, session, channel, chat, cwd, audience, tool, input, result });
  }
}

function whyBlocked(name: string, { output, fault }: HookResult): Text {
  const detail = output ? t(`: ${output}`, `：${output}`) : t('.', '。');
  return fault
    ? t(
        `the owner's hook ${name} has to pass first, but ${fault.en}${detail.en}`,
        `需要先通过所有者的钩子 ${name}，但它${fault.zh}${detail.zh}`,
      )
    : t(`the owner's hook ${name} blocked it${detail.en}`, `被所有者的钩子 ${name} 拦下${detail.zh}`);
}

function noteOf(name: string, { output, rejected, fault }: HookResult): string[] {
  const how = rejected ? 'objects' : fault?.en;
  if (how) return [`[The call ran, but afterwards the hook ${name} ${how}]\n${output}`.trim()];
  return output ? [`[Output of the hook ${name}]\n${output}`] : [];
}

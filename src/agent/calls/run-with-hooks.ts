// Runs a call that the gate has cleared, between the hooks that apply to it.
import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { ToolResult } from '../../tools/contract.ts';
import type { ToolHook } from '../../tools/hook.ts';
import type { PreviewedCall } from './call-planner.ts';

export const STOPPED_FIRST: ToolResult = { text: 'Not run: stopped first.', failed: true };

const CHANGED: ToolResult = {
  text: 'Not run: what it would do, or the policy on it, changed while a hook ran. Look at the current state, then call again.',
  failed: true,
  onCard: t('Not run: things changed while a hook ran.', '未执行：钩子运行期间，相关内容发生了变化。'),
};

/** An expected failure is told on the card too, where the person would otherwise only read that it failed. */
export function failure(error: unknown): ToolResult {
  const why = error instanceof Problem ? error.text : undefined;
  const onCard = why && t(`It failed: ${plain(clipped(why.en, 200))}`, `执行失败：${plain(clipped(why.zh, 200))}`);
  return { text: messageOf(error), failed: true, onCard };
}

export async function runWithHooks(
  { call, plan, context }: PreviewedCall,
  hooks: ToolHook[],
  stillHolds: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<ToolResult> {
  const hooked = { tool: call.tool, input: call.input, context };
  const notes: string[] = [];
  for (const hook of hooks) {
    const { block, notes: more } = await hook.before(hooked, signal);
    if (block) {
      const onCard = t(`Not run: ${plain(clipped(block.en, 300))}`, `未执行：${plain(clipped(block.zh, 300))}`);
      return { text: `Not run: ${block.en}`, failed: true, onCard };
    }
    notes.push(...more);
  }
  // A hook takes time and may change anything, so the policy is asked again before the run.
  if (hooks.length > 0 && !(await stillHolds())) return CHANGED;
  if (signal.aborted) return STOPPED_FIRST;
  let result: ToolResult;
  try {
    result = await plan.run(signal, call.answer);
  } catch (error) {
    result = failure(error);
  }
  if (result.needs) return result;
  for (const hook of hooks) notes.push(...(await hook.after(hooked, result, signal)));
  return { ...result, text: [result.text, ...notes].join('\n') };
}

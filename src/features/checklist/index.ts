// A live checklist in the chat, for a task of many steps.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { updatePlan } from './update-plan.ts';

export function checklist(core: Core): Feature {
  return { tools: [updatePlan(core)] };
}

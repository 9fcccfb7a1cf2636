import { updatePlan } from '../../tools/chat/update-plan.ts';
import type { Feature, Parts } from './contract.ts';

export function checklist({ outbox, mask, built }: Parts): Feature {
  return { tools: [updatePlan({ outbox, mask, isWatched: (turnId) => !built().turns.byId(turnId).errand })] };
}

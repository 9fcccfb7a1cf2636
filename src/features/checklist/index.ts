import type { Feature, Parts } from '../../gateway/feature.ts';
import { updatePlan } from './update-plan.ts';

export function checklist({ outbox, mask, built }: Parts): Feature {
  return { tools: [updatePlan({ outbox, mask, isWatched: (turnId) => !built().turns.byId(turnId).errand })] };
}

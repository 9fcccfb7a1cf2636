import { AT_REST, deleting, FORGOTTEN_RUN, RUNS_KEPT_MS, type Sweep } from '../../gateway/pruning/sweep.ts';
import { SESSION_PREFIX } from './scope.ts';

/** Nothing can use a run's notes once its history is gone, and a daily run would leave more every day. */
export const NOTES_OF_FORGOTTEN_RUNS: Sweep = {
  ...deleting(
    'memories',
    `kind = 'session' AND EXISTS (SELECT 1 FROM sessions s
     WHERE s.id = substr(memories.scope, ${SESSION_PREFIX.length + 1}) AND ${FORGOTTEN_RUN} AND ${AT_REST})`,
  ),
  keptMs: RUNS_KEPT_MS,
};

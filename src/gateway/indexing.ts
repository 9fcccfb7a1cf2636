// Keeps the index of sessions up to date in the background: a while after the start, and after each turn.
import type { Core } from './core.ts';
import type { Feature } from './feature.ts';

const ALARM = 'indexing';
const DELAY_MS = 3000;
/** About as long as a step, so that a long past takes about half of one core. */
const BETWEEN_STEPS_MS = 10;
/** While people are talking, it keeps out of their way. */
const BETWEEN_STEPS_WHEN_BUSY_MS = 500;

export function indexing({ search, alarms }: Pick<Core, 'search' | 'alarms'>): Feature {
  let isDue = false;
  let isClosed = false;
  let busyUntil = 0;
  const stepIn = (ms: number): void => {
    if (isDue || isClosed) return;
    isDue = true;
    alarms.set(ALARM, Date.now() + ms, () => {
      isDue = false;
      if (search.index.step()) stepIn(performance.now() < busyUntil ? BETWEEN_STEPS_WHEN_BUSY_MS : BETWEEN_STEPS_MS);
    });
  };
  return {
    start: () => stepIn(DELAY_MS),
    onTurnEnded: () => {
      busyUntil = performance.now() + DELAY_MS;
      stepIn(DELAY_MS);
    },
    close: () => {
      isClosed = true;
      alarms.cancel(ALARM);
    },
  };
}

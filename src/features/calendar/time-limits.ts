// The iCalendar library's running time cannot be predicted. It grows with an event's rule, its zone's
// definition, its year and the shape of each line. So all work on an event has a time limit.
import { setImmediate } from 'node:timers/promises';
import { withTimeLimit } from '../../system/time-limit.ts';
import { SLICE_MS } from '../../system/time-slicer.ts';

const MAX_EVENT_MS = 1000;

export function withEventTimeLimit<Value>(work: () => Value): Value {
  return withTimeLimit(MAX_EVENT_MS, work);
}

/** A longer limit, so that an event that was accepted does not lose its reminders when the machine is slower. */
export function withReminderTimeLimit<Value>(work: () => Value): Value {
  return withTimeLimit(3 * MAX_EVENT_MS, work);
}

type Outcome<Item, Value> = { item: Item; value: Value } | { item: Item; error: unknown };

/**
 * The outcome of `work` for each item, in order. It yields to the event loop between batches. Setting a time limit
 * starts a thread, so quick items share one.
 */
export async function* forEachEvent<Item, Value>(
  items: readonly Item[],
  work: (item: Item) => Value,
  signal: AbortSignal,
): AsyncGenerator<Outcome<Item, Value>> {
  const attempt = (item: Item): Outcome<Item, Value> => {
    try {
      return { item, value: work(item) };
    } catch (error) {
      return { item, error };
    }
  };
  for (let done = 0; done < items.length; ) {
    await setImmediate();
    signal.throwIfAborted();
    const batch: Outcome<Item, Value>[] = [];
    const next = (): Item | undefined => items[done + batch.length];
    try {
      withEventTimeLimit(() => {
        const until = performance.now() + SLICE_MS;
        for (let item = next(); item !== undefined && performance.now() < until; item = next())
          batch.push(attempt(item));
      });
    } catch (error) {
      const item = next();
      if (item !== undefined) batch.push({ item, error });
    }
    done += batch.length;
    yield* batch;
  }
}

// For library calls whose time depends on outside data in ways that cannot be counted beforehand.
import { type Context, createContext, Script } from 'node:vm';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

/** The smallest share of one processor that a busy machine is assumed to give. */
const MIN_SHARE = 0.2;

export class TooSlow extends Problem {
  constructor() {
    super(t('It takes too long to work out.', '处理它所需的时间太长。'));
  }
}

let runner: { script: Script; context: Context } | undefined;

function run<Value>(ms: number, work: () => Value): Value {
  runner ??= { script: new Script('work()'), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: ms });
  } catch (error) {
    // The timeout's error belongs to the other context, so it is no `Error` of ours.
    throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new TooSlow() : error;
  } finally {
    runner.context.work = undefined;
  }
}

/**
 * Runs synchronous `work`, and throws `TooSlow` after `ms`, even from the middle of a regular expression.
 * `work` must only compute: no database, files or imports. It may run twice, and its `finally` blocks may be skipped.
 */
export function withTimeLimit<Value>(ms: number, work: () => Value): Value {
  const before = process.cpuUsage();
  try {
    return run(ms, work);
  } catch (error) {
    const share = process.cpuUsage(before).user / 1000 / ms;
    if (!(error instanceof TooSlow) || share > 0.5) throw error;
    // The machine was busy or asleep for most of that time, so the work gets a fair second try.
    return run(Math.ceil(ms / Math.max(share, MIN_SHARE)), work);
  }
}

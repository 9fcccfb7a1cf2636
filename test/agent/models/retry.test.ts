import { expect, test, vi } from 'vitest';
import { ModelError } from '../../../src/agent/models/contract.ts';
import { withRetries } from '../../../src/agent/models/retry.ts';

const waits = vi.hoisted(() => []);
vi.mock('../../../src/system/pause.ts', () => ({ pause: async (ms) => waits.push(ms) }));

test.each([
  ['a rate limit', new ModelError('busy', '', undefined, true), false, 65],
  ['a rate limit, with a fallback model', new ModelError('busy', '', undefined, true), true, 7.5],
  ["a plan's limit", new ModelError('plan-limit', ''), false, 0],
])('how long %s is waited for', async (_, error, hasFallback, seconds) => {
  const asking = withRetries(() => Promise.reject(error), { onRetry() {}, hasFallback }, new AbortController().signal);
  await expect(asking).rejects.toBe(error);
  expect(waits.splice(0).reduce((sum, ms) => sum + ms, 0)).toBe(seconds * 1000);
});

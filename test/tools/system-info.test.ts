import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemInfo } from '../../src/tools/system-info.ts';
import { scratchFolder } from '../support/util.ts';

test("describes the machine in the owner's time zone, even before the working folder exists", async () => {
  vi.setSystemTime('2026-03-01T17:30:00Z');
  onTestFinished(() => void vi.useRealTimers());
  const plan = systemInfo(() => 'Asia/Shanghai').plan({}, { cwd: join(scratchFolder(), 'not', 'yet') });
  const { text } = await plan.run();
  expect(plan.effects).toEqual([{ kind: 'machine' }]);
  expect(text).toMatch(/^Time: Monday,? 2 March 2026.* 01:30:00 GMT\+8 \(Asia\/Shanghai\)\nOS: \w+.*\nCPU: \d+ × /);
  expect(text).toMatch(/^Memory: [\d.]+ \w+ free of [\d.]+ \w+\nDisk.*: [\d.]+ \w+ free of /m);
  expect(text).toContain(`Nodgate: ${JSON.parse(readFileSync('package.json', 'utf8')).version},`);
});

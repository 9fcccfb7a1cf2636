import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Keeper } from '../../src/system/keeper.ts';
import { scratchFolder } from '../support/util.ts';

test("whatever a crash left of a job's files, its exit code is right or unknown, and its log is the latest output", () => {
  const folder = scratchFolder();
  const status = fc.oneof(
    fc.nat(255).map((code) => [`${code}\n`, code]),
    fc.string({ unit: fc.constantFrom(...'\0\n x') }).map((text) => [text, undefined]),
  );
  const bytes = fc.uint8Array().map(Buffer.from);
  fc.assert(
    fc.property(status, bytes, bytes, fc.integer({ min: 1, max: 20 }), ([text, code], old, log, max) => {
      for (const [name, content] of Object.entries({ ended: '', status: text, 'log.old': old, log }))
        writeFileSync(join(folder, name), content);
      const [keeper, all] = [new Keeper(folder), [...old, ...log]];
      expect(keeper.end().status).toBe(code);
      expect([...keeper.log(max).bytes]).toEqual(all.slice(-max));
      if (all.length > max) expect(keeper.log(max).isWhole).toBe(false);
    }),
  );
});

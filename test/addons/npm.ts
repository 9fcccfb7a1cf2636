import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { scratchFolder } from '../support/util.ts';

/** A `PATH` on which `npm` is this shell script. */
export function pathWithNpm(script) {
  const bin = join(scratchFolder(), 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'npm'), `#!/bin/sh\nset -e\n${script}\n`, { mode: 0o755 });
  return [bin, process.env.PATH].join(delimiter);
}

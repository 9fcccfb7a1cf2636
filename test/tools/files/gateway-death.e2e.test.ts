import { execFileSync, spawn } from 'node:child_process';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'rolldown';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, scratchFolder } from '../../support/util.ts';

const SEARCH = "await ripgrep([], 'never found', { path: process.argv[1] }, new AbortController().signal).next();";

test('a search that prints nothing does not outlive the gateway', async () => {
  const path = join(scratchFolder(), 'pipe');
  execFileSync('mkfifo', [path]);
  const { output } = await build({
    input: 'src/tools/files/ripgrep.ts',
    platform: 'node',
    external: /^@/,
    write: false,
  });
  const program = `${output[0].code}\n${SEARCH}`;
  const gateway = spawn(process.execPath, ['--input-type=module', '-e', program, path], { stdio: 'inherit' });
  onTestFinished(() => void gateway.kill('SIGKILL'));
  // This waits for ripgrep to open the other end.
  const pipe = await open(path, 'w');
  onTestFinished(() => pipe.close());
  gateway.kill('SIGKILL');
  const refusal = () =>
    pipe.write('\n').then(
      () => undefined,
      ({ code }) => code,
    );
  expect(await eventually('the pipe to lose its reader', refusal)).toBe('EPIPE');
});

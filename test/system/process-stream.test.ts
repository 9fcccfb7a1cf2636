import { expect, test } from 'vitest';
import { streamed } from '../../src/system/process-stream.ts';
import { isAlive } from '../support/processes.ts';

const options = { cwd: '/', signal: new AbortController().signal };

async function whole(argv, more = {}) {
  let text = '';
  for await (const piece of streamed(argv, { ...options, ...more })) text += piece;
  return text;
}

test('all of a long output arrives, with no character cut in two', async () => {
  const input = '汉字'.repeat(200_000);
  expect((await whole(['cat'], { input })) === input).toBe(true);
});

test('a program whose reader has had enough is gone', async () => {
  let pid;
  for await (pid of streamed(['sh', '-c', 'echo $$; exec sleep 600'], options)) break;
  expect(isAlive(Number(pid))).toBe(false);
});

test('a failure, a stop and a start that fails each reject', async () => {
  await expect(whole(['sh', '-c', 'echo no >&2; exit 4'])).rejects.toMatchObject({ status: 4, message: 'no' });
  await expect(whole(['sleep', '600'], { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  await expect(whole(['true'], { cwd: '/nowhere' })).rejects.toThrow('ENOENT');
});

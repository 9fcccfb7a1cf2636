import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { connectSocket, serveSocket } from '../../src/system/socket.ts';
import { scratchFolder } from '../support/util.ts';

async function serveEcho(home) {
  const server = await serveSocket(home, 'echo', z.string(), async (peer) => {
    for await (const message of peer.messages) message === 'bye' ? peer.close() : peer.send(message);
  });
  onTestFinished(() => server.close());
  return server;
}

async function repliesTo(home, messages) {
  const peer = await connectSocket(home, 'echo', z.string());
  for (const message of [...messages, 'bye']) peer.send(message);
  const replies = [];
  for await (const reply of peer.messages) replies.push(reply);
  return replies;
}

test.each(['home', '长'.repeat(60)])('messages arrive whole and in order in %s', async (name) => {
  const home = join(scratchFolder(), name);
  const server = await serveEcho(home);
  const messages = ['a\nb', '中'.repeat(100_000), ''];
  expect(await repliesTo(home, messages)).toEqual(messages);
  expect(readdirSync(join(home, 'sockets'))).toEqual(['echo']);
  server.close();
  expect(await connectSocket(home, 'echo', z.string())).toBeUndefined();
});

test.skipIf(process.platform === 'win32')('what a crash left is replaced, in a private folder', async () => {
  const home = scratchFolder();
  mkdirSync(join(home, 'sockets'), { mode: 0o755 });
  writeFileSync(join(home, 'sockets', 'echo'), '');
  await serveEcho(home);
  expect(await repliesTo(home, ['a'])).toEqual(['a']);
  expect(statSync(join(home, 'sockets')).mode & 0o777).toBe(0o700);
});

test.each([
  ['the wrong shape', 7],
  ['too long a line', 'x'.repeat(5_000_000)],
])('%s ends that connection alone', async (_, message) => {
  const home = scratchFolder();
  await serveEcho(home);
  expect(await repliesTo(home, [message, 'after'])).toEqual([]);
  expect(await repliesTo(home, ['a'])).toEqual(['a']);
});

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { connectingGroups, localPorts } from '../../src/sandbox/tcp-table.ts';
import { reservedPort } from '../support/ports.ts';

const onLinux = test.runIf(process.platform === 'linux');

async function listening(host) {
  const port = await reservedPort();
  const server = createServer();
  onTestFinished(() => void server.close());
  await once(server.listen(port, host), 'listening');
  return port;
}

onLinux('only a port that answers at localhost is listed', async () => {
  const ports = [await listening('127.0.0.1'), await listening('127.0.0.2'), await reservedPort()];
  const listed = await localPorts('self');
  expect(ports.map((port) => listed.has(port))).toEqual([true, false, false]);
});

onLinux('a connection is traced to its process group', async () => {
  const socket = connect(await listening('127.0.0.1'), '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  const ownGroup = Number(readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[2]);
  expect((await connectingGroups(process.pid, socket.localPort))[0]).toBe(ownGroup);
  expect(await connectingGroups(process.pid, await reservedPort())).toEqual([]);
});

// The process that keeps a project's network namespace alive. It carries no traffic: it opens sockets in there, and
// hands them to the gateway. It ends when the gateway does.
import { connect, createServer } from 'node:net';
import type { HolderReply, HolderRequest } from './holder-protocol.ts';

process.on('message', ({ id, action, host, port }: HolderRequest) => {
  const fail = (error: Error): void => void process.send?.({ id, error: error.message } satisfies HolderReply);
  if (action === 'listen') {
    const server = createServer((early) => early.destroy()).on('error', fail);
    server.listen({ host, port }, () => process.send?.({ id } satisfies HolderReply, server, () => server.close()));
  } else {
    // Paused, so that nothing is read here and lost.
    const socket = connect({ host, port }).pause().on('error', fail);
    socket.on('connect', () => process.send?.({ id } satisfies HolderReply, socket));
  }
});
process.on('disconnect', () => process.exit());
process.send?.({ id: 0, pid: process.pid } satisfies HolderReply);

import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

async function bound(port) {
  const server = createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

/**
 * A port on which nothing listens, and which nobody else gets until the test ends. It lies below those that the system
 * hands out, and other tests keep off it because the odd port beside it is held.
 */
export async function reservedPort() {
  for (;;) {
    const port = 2 * randomInt(10_000, 16_000);
    const claim = await bound(port + 1);
    if (!claim) continue;
    onTestFinished(() => void claim.close());
    const trial = await bound(port);
    if (trial) return once(trial.close(), 'close').then(() => port);
  }
}

export const isOpen = (port) => {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => !!socket.destroy(),
    () => false,
  );
};

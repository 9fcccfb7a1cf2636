// JSON lines between the gateway and its owner's other processes. Whoever can connect is taken for the owner,
// so a socket is always inside a folder that nobody else can enter.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { errorCode } from './paths.ts';

/** macOS has the lowest limit on a socket's path. It silently truncates a longer one. */
const MAX_PATH_BYTES = 103;
const MAX_LINE_LENGTH = 4 * 1024 * 1024;
const WINDOWS = process.platform === 'win32';

/** A zod schema, or anything else that throws at what it does not accept. */
interface Schema<In> {
  parse(value: unknown): In;
}

export interface Peer<In, Out> {
  /** Does nothing once the connection has closed. */
  send(message: Out): void;
  /** Ends when the peer closes. A line that is too long, or fails the schema, closes the connection. */
  messages: AsyncIterable<In>;
  /** What has been sent still arrives. */
  close(): void;
}

async function* messagesFrom<In>(socket: Socket, schema: Schema<In>): AsyncGenerator<In> {
  let unfinished = '';
  try {
    for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
      const lines = String(chunk).split('\n');
      lines[0] = unfinished + lines[0];
      if (lines[0].length > MAX_LINE_LENGTH) break;
      unfinished = lines.pop() ?? '';
      for (const line of lines) yield schema.parse(JSON.parse(line));
    }
  } catch {
    // A lost connection and an invalid message both end the stream.
  } finally {
    socket.destroySoon();
  }
}

function peerOn<In, Out>(socket: Socket, schema: Schema<In>): Peer<In, Out> {
  socket.setEncoding('utf8').on('error', () => socket.destroy());
  return {
    send(message) {
      if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
    },
    messages: messagesFrom(socket, schema),
    close: () => socket.destroySoon(),
  };
}

/** Calls `use` with an address for the socket `file`: a long path is reached by a short-lived, private link. */
async function withAddress<T>(folder: string, file: string, use: (address: string) => Promise<T>): Promise<T> {
  const path = join(folder, file);
  // Pipes are not files: the file holds the pipe's name, which cannot be guessed and taken beforehand.
  if (WINDOWS) return use(readFileSync(path, 'utf8'));
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return use(path);
  const roomy = Buffer.byteLength(join(tmpdir(), 'nodgate-XXXXXX', 'to', file)) <= MAX_PATH_BYTES;
  const shortcut = mkdtempSync(join(roomy ? tmpdir() : '/tmp', 'nodgate-'));
  try {
    symlinkSync(folder, join(shortcut, 'to'));
    return await use(join(shortcut, 'to', file));
  } finally {
    rmSync(shortcut, { recursive: true });
  }
}

/** The caller must hold the home's lock, since a socket that is already there is taken to be left by a crash. */
export async function serveSocket<In, Out>(
  home: string,
  name: string,
  schema: Schema<In>,
  onPeer: (peer: Peer<In, Out>) => void,
): Promise<{ close(): void }> {
  const folder = resolve(home, 'sockets');
  const path = join(folder, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  rmSync(path, { force: true });
  if (WINDOWS) writeFileSync(path, `\\\\.\\pipe\\nodgate-${randomBytes(16).toString('hex')}`);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    onPeer(peerOn(socket, schema));
  });
  await withAddress(folder, name, (address) => once(server.listen(address), 'listening'));
  return {
    close() {
      if (!server.listening) return;
      server.close();
      rmSync(path, { force: true });
      // A peer that has stopped reading must not keep the process alive.
      for (const socket of sockets) socket.writableLength ? socket.destroy() : socket.destroySoon();
    },
  };
}

/** Returns nothing when nobody listens. */
export async function connectSocket<In, Out>(
  home: string,
  name: string,
  schema: Schema<In>,
): Promise<Peer<In, Out> | undefined> {
  try {
    return await withAddress(resolve(home, 'sockets'), name, async (address) => {
      const socket = connect(address);
      await once(socket, 'connect');
      return peerOn<In, Out>(socket, schema);
    });
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

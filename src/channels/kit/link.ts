// A WebSocket as a loop of frames, which ends with an error when the link closes or falls silent.

import { on, once } from 'node:events';
import WebSocket from 'ws';
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { agentVia, proxyFor } from '../../system/http.ts';
import { errorCode } from '../../system/paths.ts';
import { SendError } from '../contract.ts';
import { platformText, unreachable } from './errors.ts';
import type { Route } from './request.ts';

const HANDSHAKE_MS = 15_000;
const MAX_FRAME_BYTES = 8 * 1024 * 1024;
/** The link fails if no frame or pong arrives for this long. `heartbeat` replaces this timeout. */
const SILENCE_MS = 30_000;

export class LinkClosed extends Problem {
  constructor(
    { name }: Route,
    readonly code: number,
  ) {
    super(platformText(`The connection to ${name.en} was closed (${code}).`, `与${name.zh}的连接已断开（${code}）。`));
  }
}

/** The server answered, but would not open a socket. */
export class LinkRefused extends Problem {
  constructor(
    { name }: Route,
    readonly status: number,
    readonly headers: Record<string, unknown>,
  ) {
    super(
      platformText(`${name.en} refused the connection (HTTP ${status}).`, `${name.zh}拒绝了连接（HTTP ${status}）。`),
    );
  }
}

export interface Link {
  /** In order. Ends quietly after `close` or an abort; throws if the other end closes, fails or falls silent. */
  frames: AsyncIterable<Buffer>;
  /** Text goes as a text frame, and bytes as a binary one. Throws a `SendError` once the link has closed. */
  send(frame: string | Uint8Array): void;
  /**
   * Like `send`, but returns false once the link has closed. Use it for acknowledgements, so that the frames that have
   * already arrived are still read.
   */
  trySend(frame: string | Uint8Array): boolean;
  /** Calls `beat` this often, by default with a WebSocket ping, and gives up after two beats' silence. */
  heartbeat(everyMs: number, beat?: () => void): void;
  /** Never waits for the other end, which may be gone. */
  close(): void;
}

interface Options {
  signal: AbortSignal;
  headers?: Record<string, string>;
  maxFrameBytes?: number;
}

function tooLarge({ name }: Route, maxBytes: number): SendError {
  const limit = size(maxBytes);
  return new SendError(
    'retry',
    platformText(
      `${name.en} sent more than ${limit} in one piece, which was not read. If a message goes unanswered, send it in smaller parts.`,
      `${name.zh}一次发来的数据超过 ${limit}，没有读取。如有消息未获回复，请分成几段重发。`,
    ),
  );
}

export async function openLink(route: Route, url: string, options: Options): Promise<Link> {
  const { signal, headers, maxFrameBytes = MAX_FRAME_BYTES } = options;
  const proxy = proxyFor(url, route.proxy);
  const agent = proxy ? await agentVia(proxy) : undefined;
  signal.throwIfAborted();
  const socket = new WebSocket(url, {
    agent,
    headers,
    handshakeTimeout: HANDSHAKE_MS,
    maxPayload: maxFrameBytes,
  });
  let failure: Error | undefined;
  let closing = false;
  let beats: NodeJS.Timeout | undefined;
  const end = (why?: Error): void => {
    if (!closing) failure = why;
    closing = true;
    socket.terminate();
  };
  const close = (): void => end();
  const silent = (): void =>
    end(
      new Problem(
        platformText(`The connection to ${route.name.en} has gone silent.`, `与${route.name.zh}的连接没有响应了。`),
      ),
    );
  let silence = setTimeout(silent, SILENCE_MS);

  // Listening from before it opens, so that a first frame that comes with the handshake is not missed.
  const messages = on(socket, 'message', { close: ['close'] });
  for (const event of ['message', 'ping', 'pong']) socket.on(event, () => silence.refresh());
  socket.on('unexpected-response', (_, response) =>
    end(new LinkRefused(route, response.statusCode ?? 0, response.headers)),
  );
  socket.on('error', (error) =>
    end(
      errorCode(error) === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH'
        ? tooLarge(route, maxFrameBytes)
        : unreachable(route.name, error),
    ),
  );
  socket.prependOnceListener('close', (code: number) => {
    end(new LinkClosed(route, code));
    clearTimeout(silence);
    clearInterval(beats);
    signal.removeEventListener('abort', close);
  });
  signal.addEventListener('abort', close);
  await once(socket, 'open').catch((error: unknown) => {
    throw failure ?? error;
  });

  async function* frames(): AsyncGenerator<Buffer> {
    try {
      for await (const [frame] of messages) yield frame;
    } catch (error) {
      throw failure ?? error;
    } finally {
      close();
    }
    if (failure) throw failure;
  }

  const trySend = (frame: string | Uint8Array): boolean => {
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(frame);
    return true;
  };

  return {
    frames: frames(),
    close,
    trySend,
    send: (frame) => {
      if (!trySend(frame)) throw new SendError('retry', new LinkClosed(route, 1006).text);
    },
    heartbeat: (everyMs, beat = () => socket.ping()) => {
      if (closing) return;
      clearInterval(beats);
      clearTimeout(silence);
      beats = setInterval(() => socket.readyState === WebSocket.OPEN && beat(), everyMs);
      silence = setTimeout(silent, 2 * everyMs + Math.min(everyMs, 5000));
    },
  };
}

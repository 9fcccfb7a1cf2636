// How other `nodgate` commands reach the running gateway: one request and one answer on a private socket.
import { z } from 'zod';
import { Problem, textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { connectSocket, type Peer, serveSocket } from '../system/socket.ts';

const SOCKET = 'control';

const request = z.discriminatedUnion('op', [
  z.object({ op: z.literal('notify'), text: z.string(), target: z.string().optional() }),
  z.object({ op: z.literal('pair') }),
]);
const text = z.object({ en: z.string(), zh: z.string() });
const answer = z.object({ lines: z.array(text), exitCode: z.number() });

export type ControlRequest = z.infer<typeof request>;
/** What the command prints, and how it exits. */
export type ControlAnswer = { lines: Text[]; exitCode: number };

export function serveControl(
  home: string,
  handle: (request: ControlRequest) => ControlAnswer | Promise<ControlAnswer>,
): Promise<{ close(): void }> {
  return serveSocket(home, SOCKET, request, async (peer: Peer<ControlRequest, ControlAnswer>) => {
    for await (const asked of peer.messages) {
      try {
        peer.send(await handle(asked));
      } catch (error) {
        peer.send({ lines: [textOf(error)], exitCode: 1 });
      }
    }
  });
}

/** Nothing if no gateway is running. */
export async function askGateway(home: string, asked: ControlRequest): Promise<ControlAnswer | undefined> {
  const peer = await connectSocket<ControlAnswer, ControlRequest>(home, SOCKET, answer);
  if (!peer) return undefined;
  peer.send(asked);
  for await (const answered of peer.messages) return answered;
  throw new Problem(
    t(
      'The gateway stopped before it answered. Check /status once it is back.',
      '网关在答复前停止了。恢复后请用 /status 查看。',
    ),
  );
}

export async function isGatewayRunning(home: string): Promise<boolean> {
  const peer = await connectSocket(home, SOCKET, answer);
  peer?.close();
  return peer !== undefined;
}

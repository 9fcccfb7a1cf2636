// How other `nodgate` commands reach the running gateway: one request and one answer on a private socket.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Problem, textOf } from '../i18n/problem.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { connectSocket, type Peer, serveSocket } from '../system/socket.ts';

const SOCKET = 'control';
const STATUS_WITHIN_MS = 5000;
const NO_ANSWER = t(
  'The gateway is running but does not answer. If it was suspended with Ctrl+Z, run "fg". Otherwise restart it.',
  '网关在运行，但没有响应。如果它被 Ctrl+Z 挂起了，请运行“fg”；否则请重启它。',
);

const request = z.discriminatedUnion('op', [
  z.object({ op: z.literal('notify'), text: z.string(), target: z.string().optional() }),
  z.object({ op: z.literal('pair') }),
  z.object({ op: z.literal('status') }),
]);
const text = z.object({ en: z.string(), zh: z.string() });
const status = z.object({
  version: z.string(),
  pid: z.number(),
  uptimeSeconds: z.number(),
  connectors: z.array(
    z.object({
      kind: z.string(),
      name: z.string(),
      state: z.enum(['idle', 'connecting', 'up', 'down']),
      reason: text.optional(),
    }),
  ),
  undelivered: z.array(
    z.object({
      channel: z.string(),
      chat: z.string(),
      count: z.number(),
      state: z.enum(['held', 'failed']),
      reason: text,
    }),
  ),
  openCards: z.number(),
  turns: z.object({ running: z.number(), waiting: z.number(), paused: z.number() }),
  todayUsd: z.number(),
});
const answer = z.object({ lines: z.array(text), exitCode: z.number(), status: status.optional() });

export type ControlRequest = z.infer<typeof request>;
export type GatewayStatus = z.infer<typeof status>;
/** What the command prints, and how it exits. */
export type ControlAnswer = { lines: Text[]; exitCode: number; status?: GatewayStatus };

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

/** Nothing if no gateway is running. Throws a `Problem` if one is, and does not answer in time. */
export async function gatewayStatus(home: string): Promise<GatewayStatus | undefined> {
  const silence = sleep<ControlAnswer>(STATUS_WITHIN_MS, { lines: [NO_ANSWER], exitCode: 1 }, { ref: false });
  const answered = await Promise.race([askGateway(home, { op: 'status' }), silence]);
  if (answered && !answered.status) throw new Problem(joined(answered.lines));
  return answered?.status;
}

export async function isGatewayRunning(home: string): Promise<boolean> {
  const peer = await connectSocket(home, SOCKET, answer);
  peer?.close();
  return peer !== undefined;
}

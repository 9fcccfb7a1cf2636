// One Stream connection, for as long as it lasts. A push is acknowledged only once it is on the disk.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';
import { openLink } from '../kit/link.ts';
import type { Api } from './api.ts';
import { type Inbound, MESSAGES, PRESSES } from './inbound.ts';

/** A dead connection gives no sign but a ping that goes unanswered. */
const PING_EVERY_MS = 15_000;
const NO_RESPONSE = JSON.stringify({ response: null });

const frame = z.object({
  type: z.string(),
  headers: z.object({ topic: z.string(), messageId: z.string().optional() }),
  data: z.string().optional(),
});

function acknowledgement(messageId: string, data = '{}'): string {
  return JSON.stringify({ code: 200, headers: { messageId, contentType: 'application/json' }, message: 'OK', data });
}

/** Returns when DingTalk asks for a new connection, which is routine. */
export async function connect(
  { api, inbound, host }: { api: Api; inbound: Inbound; host: Pick<ChannelHost, 'receive' | 'log'> },
  signal: AbortSignal,
  up: () => void,
): Promise<void> {
  const link = await openLink(api.route, await api.socketAddress([MESSAGES, PRESSES], signal), { signal });
  link.heartbeat(PING_EVERY_MS);
  up();
  for await (const bytes of link.frames) {
    const parsed = frame.safeParse(parseJson(bytes.toString()));
    if (!parsed.success) {
      host.log.warn('ignored a malformed frame');
      continue;
    }
    const { type, headers, data } = parsed.data;
    const { topic, messageId } = headers;
    if (type === 'SYSTEM' && topic === 'disconnect') return;
    if (type === 'SYSTEM' && topic === 'ping' && messageId) link.trySend(acknowledgement(messageId, data));
    if (type !== 'CALLBACK' || !messageId) continue;
    const event = inbound.eventOf(topic, messageId, data);
    if (event) await host.receive([event]);
    link.trySend(acknowledgement(messageId, NO_RESPONSE));
  }
}

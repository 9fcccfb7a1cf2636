// One Socket Mode connection. Every envelope is acknowledged, and none before it is stored.
import { messageOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';
import { type Link, openLink } from '../kit/link.ts';
import { LinkDown } from '../kit/reconnect.ts';
import type { Api } from './api.ts';
import type { Inbound } from './inbound.ts';
import { envelope } from './payloads.ts';

const PING_EVERY_MS = 15_000;
/** Slack warns about ten seconds before it closes a socket, and may send events on it until then. */
const DRAIN_MS = 20_000;
const REFUSED_WAIT_MS = 60_000;

const REFUSALS = new Map<string | undefined, Text>([
  [
    'link_disabled',
    t(
      "Socket Mode is off. Turn it on in the Slack app's settings.",
      'Socket Mode 已关闭。请在 Slack 应用的设置里开启。',
    ),
  ],
  [
    'too_many_websockets',
    t(
      'This Slack app has too many connections. Stop the other programs that use it.',
      '这个 Slack 应用的连接数过多。请停止其他使用它的程序。',
    ),
  ],
]);

interface Dependencies {
  api: Api;
  inbound: Inbound;
  log: ChannelHost['log'];
}

/** Resolves when Slack asks for a new connection. The old one is still read while that is made. */
export async function connect(deps: Dependencies, signal: AbortSignal, up: () => void): Promise<void> {
  const { api } = deps;
  const { userId } = await api.identify(signal);
  const link = await openLink(api.route, await api.socketAddress(signal), { signal });
  await new Promise<void>((resolve, reject) => {
    const replace = (): void => {
      setTimeout(link.close, DRAIN_MS).unref();
      resolve();
    };
    read(deps, link, userId, { up, replace }).then(resolve, reject);
  });
}

async function read(
  { inbound, log }: Dependencies,
  link: Link,
  botId: string,
  on: { up(): void; replace(): void },
): Promise<void> {
  for await (const data of link.frames) {
    const frame = envelope.safeParse(parseJson(data.toString())).data;
    if (frame?.envelope_id) {
      const ack = JSON.stringify({ envelope_id: frame.envelope_id });
      // Not awaited: every envelope has its own three seconds. One that could not be stored comes again.
      inbound.store(frame, botId).then(
        () => link.trySend(ack),
        (error: unknown) => log.warn(`an event was not stored: ${messageOf(error)}`),
      );
    } else if (frame?.type === 'hello') {
      link.heartbeat(PING_EVERY_MS);
      // Only a hint: Slack also counts a socket that is being replaced, or that a crash left behind.
      if ((frame.num_connections ?? 1) > 1) log.info('Slack counts other connections, which share its events');
      on.up();
    } else if (frame?.type === 'disconnect') {
      const refusal = REFUSALS.get(frame.reason);
      if (refusal) throw new LinkDown(refusal, REFUSED_WAIT_MS);
      on.replace();
    }
  }
}

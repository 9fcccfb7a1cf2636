import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { thenPublishing } from '../kit/menu.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Api } from './api.ts';
import { Connection } from './connection.ts';
import { Inbound } from './inbound.ts';
import { publishMenu } from './menu.ts';
import { createCarrier } from './outbound.ts';
import { SendQuota } from './send-quota.ts';
import { Streams } from './streams.ts';

const PRESS = { done: 0, failed: 1 };

/** Connects on first use, so it can be made, and can send, without `run`. */
export function createQq(config: QqConfig, host: ChannelHost): Channel {
  const api = new Api(config);
  const quotaOf = (chat: string): SendQuota => new SendQuota(host.state, config, chat);
  const inbound = new Inbound(api, host, quotaOf);
  const connection = new Connection(api, host, `session:${config.appId}`, (event) => inbound.take(event));
  return {
    ...createCarrier(api, config, quotaOf, new Streams(api, config, host.state, quotaOf)),
    run(signal) {
      const withMenu = thenPublishing(host.log, () => publishMenu(api, host, config.appId, signal));
      return stayConnected(host, signal, (up) => connection.connect(signal, withMenu(up)));
    },
    download: ({ ref }, signal) => api.download(ref, signal),
    // QQ shows only whether a press worked, so the reason is left for the core to send.
    acknowledge: async ({ ref }, { toast }) => {
      const json = { code: toast ? PRESS.failed : PRESS.done };
      await api.call(`/interactions/${encodeURIComponent(ref)}`, z.unknown(), { method: 'PUT', json });
      return false;
    },
  };
}

import type { FeishuConfig } from '../../config/schema/channels/feishu.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { thenPublishing } from '../kit/menu.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Api } from './api.ts';
import { connect } from './connection.ts';
import { Inbound } from './inbound.ts';
import { Lookups } from './lookups.ts';
import { publishMenu } from './menu.ts';
import { createCarrier } from './outbound.ts';
import { Presses } from './presses.ts';
import { createReactions } from './reactions.ts';
import { recentIds } from './recent-ids.ts';

/** Signs in on first use, so it can be made, and can send, without `run`. */
export function createFeishu(config: FeishuConfig, host: ChannelHost): Channel {
  const api = new Api(config);
  const sent = recentIds(host.state, 'sent');
  const inbound = new Inbound(host, new Lookups(api, host), sent);
  const presses = new Presses();
  return {
    ...createCarrier(api, sent, host, config.streaming),
    reactions: config.reactions ? createReactions(api, host.log) : undefined,
    run(signal) {
      const withMenu = thenPublishing(host.log, () => publishMenu(api, host, config.appId, signal));
      return stayConnected(host, signal, (up) => connect({ api, host, inbound, presses }, signal, withMenu(up)));
    },
    download: (attachment, signal) => api.download(attachment.ref, signal),
    acknowledge: async (press, response) => presses.respond(press, response),
  };
}

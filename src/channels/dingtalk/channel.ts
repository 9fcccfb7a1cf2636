import type { DingtalkConfig } from '../../config/schema/channels/dingtalk.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Api } from './api.ts';
import { Chats } from './chats.ts';
import { connect } from './connection.ts';
import { Inbound } from './inbound.ts';
import { createCarrier } from './outbound.ts';
import { createReactions } from './reactions.ts';
import { updateCard } from './templates.ts';

/** The socket only receives, so the channel can send without `run`. */
export function createDingtalk(config: DingtalkConfig, host: ChannelHost): Channel {
  const { log } = host;
  const api = new Api(config);
  const chats = new Chats(host.state, config.appId);
  const inbound = new Inbound(api, chats, log);
  return {
    ...createCarrier(api, chats, log, config.cardTemplate),
    reactions: config.reactions ? createReactions(api, chats) : undefined,
    run: (signal) => stayConnected(host, signal, (up) => connect({ api, inbound, host }, signal, up)),
    download: (attachment, signal) => api.download(attachment.ref, signal),
    acknowledge: async (press, { shows }) => {
      try {
        if (shows) await updateCard(api, press.ref, shows);
      } catch (error) {
        log.warn(`a card does not show its outcome: ${messageOf(error)}`);
      }
      // DingTalk has nothing that only the presser sees.
      return false;
    },
  };
}

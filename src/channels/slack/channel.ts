import { z } from 'zod';
import type { SlackConfig } from '../../config/schema/channels/slack.ts';
import { plain } from '../../i18n/markdown.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Api } from './api.ts';
import { Chats } from './chats.ts';
import { respelled } from './commands.ts';
import { connect } from './connection.ts';
import { Inbound } from './inbound.ts';
import { fieldsOf } from './message.ts';
import { createCarrier } from './outbound.ts';

/** Can send without `run`. */
export function createSlack(config: SlackConfig, host: ChannelHost): Channel {
  const api = new Api(config);
  const chats = new Chats(api, host.state);
  const inbound = new Inbound(api, chats, host);
  return {
    ...createCarrier(api, chats, host),
    run: (signal) => stayConnected(host, signal, (up) => connect({ api, inbound, log: host.log }, signal, up)),
    download: (attachment, signal) => api.download(attachment.ref, signal),
    // Slack has no toast, but it has messages that only one person sees.
    async acknowledge({ ref: channel, sender, address }, { toast }) {
      if (!toast) return false;
      const fields = fieldsOf({ kind: 'text', markdown: respelled(plain(toast), host.isCommand) }, host.isCommand);
      await api.call(
        'chat.postEphemeral',
        { channel, user: sender.id, thread_ts: address.thread, ...fields },
        z.unknown(),
      );
      return true;
    },
  };
}

import type { DiscordConfig } from '../../config/schema/channels/discord.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Api } from './api.ts';
import { Chats } from './chats.ts';
import { connect } from './connection.ts';
import { Intake } from './intake.ts';
import { Interactions } from './interactions.ts';
import { createCarrier } from './outbound.ts';
import { Sessions } from './sessions.ts';

/** Can send without `run`. */
export function createDiscord(config: DiscordConfig, host: ChannelHost): Channel {
  const api = new Api(config);
  const chats = new Chats(api, host.state, config);
  const sessions = new Sessions(host.state, config);
  const interactions = new Interactions(api, host.log);
  const intake = new Intake({ api, chats, sessions, interactions, host });
  return {
    ...createCarrier(api, chats),
    run: (signal) =>
      stayConnected(host, signal, (up) => connect({ api, sessions, intake, log: host.log }, signal, up)).finally(() =>
        api.close(),
      ),
    download: (attachment, signal) => api.download(attachment.ref, signal),
    acknowledge: (press, { toast }) => interactions.answer(press.ref, toast),
  };
}

import type { TelegramConfig } from '../../config/schema/channels/telegram.ts';
import { clipped } from '../../i18n/format.ts';
import type { Channel, ChannelHost } from '../contract.ts';
import { Api } from './api.ts';
import { Chats } from './chats.ts';
import { ignoring } from './errors.ts';
import { createCarrier } from './outbound.ts';
import { Poller } from './poll.ts';
import { nameTopic } from './topics.ts';

const MAX_TOAST_LENGTH = 200;

/** Connects on first use, so it can be made, and can send, without `run`. */
export function createTelegram(config: TelegramConfig, host: ChannelHost): Channel {
  const api = new Api(config);
  const chats = new Chats(host.state);
  return {
    ...createCarrier(api, chats, config),
    nameThread: (address, title) => nameTopic(api, chats, address, title),
    run: (signal) => new Poller(api, chats, host, config.pollSeconds, signal).run(),
    download: (attachment, signal) => api.download(attachment.ref, signal),
    acknowledge: (press, { toast }) =>
      api
        .call('answerCallbackQuery', { callback_query_id: press.ref, text: toast && clipped(toast, MAX_TOAST_LENGTH) })
        .then(() => true, ignoring(/query is too old/))
        .then(Boolean),
  };
}

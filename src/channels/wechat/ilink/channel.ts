import { hash } from 'node:crypto';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import type { Channel, ChannelHost } from '../../contract.ts';
import { Api } from './api.ts';
import { fetchFile } from './files.ts';
import { createCarrier } from './outbound.ts';
import { Poller } from './poll.ts';
import { Quotes } from './quotes.ts';
import { SendQuota } from './send-quota.ts';
import { Typing } from './typing.ts';

export function createIlink(config: WechatConfig, host: ChannelHost): Channel {
  // The cursor and the send quota belong to one bot, and scanning again can make a new bot.
  const bot = config.botId ?? hash('sha256', `${config.token}`).slice(0, 16);
  const api = new Api(config);
  const quota = new SendQuota(host.state, { bot, sendsPerMessage: config.sendsPerMessage, now: () => api.now() });
  const quotes = new Quotes(host.state);
  const typing = new Typing(api, quota);
  return {
    ...createCarrier(api, quota, quotes, config),
    typing: ({ chat }) => typing.show(chat),
    download: ({ ref }, signal) => fetchFile(api, ref, signal),
    run: (signal) =>
      new Poller({ api, quota, quotes, host, bot, captionWaitSeconds: config.captionWaitSeconds }, signal).run(),
  };
}

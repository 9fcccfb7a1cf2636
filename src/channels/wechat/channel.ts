import type { WechatConfig } from '../../config/schema/channels/wechat.ts';
import type { Channel, ChannelHost } from '../contract.ts';

/** Only the chosen back end is loaded. */
export async function createWechat(config: WechatConfig, host: ChannelHost): Promise<Channel> {
  if (config.backend === 'wechaty') return (await import('./wechaty/channel.ts')).createWechaty(config, host);
  return (await import('./ilink/channel.ts')).createIlink(config, host);
}

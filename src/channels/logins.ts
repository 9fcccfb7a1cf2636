// The channels that `nodgate login` can set up. Each one's code is imported only when it runs.
import type { FeishuConfig } from '../config/schema/channels/feishu.ts';
import type { QqConfig } from '../config/schema/channels/qq.ts';
import type { WechatConfig } from '../config/schema/channels/wechat.ts';
import type { Login } from './setup-contract.ts';

/** By channel. Each must be given that channel's own section of the config. */
export const LOGINS: ReadonlyMap<string, Login<unknown>> = new Map<string, Login<unknown>>([
  [
    'wechat',
    {
      run: async (settings: WechatConfig, screen) =>
        (await import('./wechat/login.ts')).loginToWechat(settings, screen),
    },
  ],
  [
    'feishu',
    {
      run: async (settings: FeishuConfig, screen) =>
        (await import('./feishu/login.ts')).loginToFeishu(settings, screen),
    },
  ],
  ['qq', { run: async (settings: QqConfig, screen) => (await import('./qq/login.ts')).loginToQq(settings, screen) }],
]);

import type { WecomConfig } from '../../config/schema/channels/wecom.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const wecomSetup: Setup<WecomConfig> = {
  name: t('WeCom', '企业微信'),
  where: t(
    'In WeCom, open Workbench → Smart robot, and create one in API mode.\nChoose the long connection, copy the Bot ID and Secret, and save.',
    '在企业微信中打开“工作台 → 智能机器人”，以 API 模式创建机器人。\n选择“长连接”，复制 Bot ID 和 Secret，然后保存。',
  ),
  fields: [
    { key: 'botId', label: verbatim('Bot ID') },
    { key: 'secret', label: verbatim('Secret'), secret: true },
  ],
  // Subscribing is the only test of a secret, and it would disconnect a gateway that runs anywhere else.
  check: async (settings, signal) => {
    (await (await import('./connection.ts')).openSocket(settings, signal)).close();
    return {
      untested: t(
        'It can be reached. A bot has one connection, so the secret is tested only when Nodgate starts.',
        '可以连通。一个机器人只能有一条连接，所以 Secret 要等 Nodgate 启动时才能验证。',
      ),
    };
  },
};

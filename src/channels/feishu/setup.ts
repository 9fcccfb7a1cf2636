import type { FeishuConfig } from '../../config/schema/channels/feishu.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const feishuSetup: Setup<FeishuConfig> = {
  name: t('Feishu / Lark', '飞书'),
  where: t(
    'At https://open.feishu.cn/app (Lark: open.larksuite.com/app), create\na custom app. Add the Bot feature, and the permissions in docs/chat-apps/feishu.md.\nThe App ID and App Secret are under Credentials & Basic Info.',
    '在 https://open.feishu.cn/app 创建企业自建应用。\n添加“机器人”能力，并开通 docs/chat-apps/feishu.zh.md 列出的权限。\nApp ID 和 App Secret 在“凭证与基础信息”里。',
  ),
  onceConnected: t(
    'Under Events & Callbacks, choose the long connection on both tabs.\nAdd im.message.receive_v1, im.message.recalled_v1 and card.action.trigger,\nthen publish a version.',
    '在“事件与回调”中，两处都选择长连接，\n分别添加 im.message.receive_v1、im.message.recalled_v1 和 card.action.trigger，然后发布版本。',
  ),
  fields: [
    {
      key: 'apiRoot',
      label: t('Which edition?', '使用哪个版本？'),
      choices: [
        { value: 'https://open.feishu.cn', label: t('Feishu', '飞书') },
        { value: 'https://open.larksuite.com', label: t('Lark', 'Lark（国际版）') },
      ],
    },
    { key: 'appId', label: verbatim('App ID') },
    { key: 'secret', label: verbatim('App Secret'), secret: true },
  ],
  check: async (settings) => {
    await new (await import('./api.ts')).Api(settings).token.get();
    return {};
  },
};

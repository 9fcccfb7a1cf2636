import type { DingtalkConfig } from '../../config/schema/channels/dingtalk.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const dingtalkSetup: Setup<DingtalkConfig> = {
  name: t('DingTalk', '钉钉'),
  where: t(
    'At https://open-dev.dingtalk.com, create an internal app.\nAdd a Robot in Stream mode, and the permissions in docs/chat-apps/dingtalk.md.\nPublish a version, and copy the Client ID and Client Secret.',
    '在 https://open-dev.dingtalk.com 创建企业内部应用。\n添加“机器人”能力，选 Stream 模式，开通 docs/chat-apps/dingtalk.zh.md 列出的权限。\n发布版本，然后复制 Client ID 和 Client Secret。',
  ),
  fields: [
    { key: 'appId', label: verbatim('Client ID') },
    { key: 'secret', label: verbatim('Client Secret'), secret: true },
  ],
  check: async (settings) => {
    await new (await import('./api.ts')).Api(settings).token.get();
    return {};
  },
};

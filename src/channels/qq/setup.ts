import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const qqSetup: Setup<QqConfig> = {
  name: t('QQ bot', 'QQ 机器人'),
  where: t(
    "Create a bot at https://q.qq.com, and copy its AppID and AppSecret.\nAn ordinary bot also needs this computer's IP on its allowlist: see docs/chat-apps/qq.md.",
    '在 https://q.qq.com 创建机器人，复制 AppID 和 AppSecret。\n普通机器人还需要把这台电脑的公网 IP 加入白名单，详见 docs/chat-apps/qq.zh.md。',
  ),
  fields: [
    { key: 'appId', label: verbatim('AppID') },
    { key: 'secret', label: verbatim('AppSecret'), secret: true },
  ],
  check: async (settings, signal) => {
    // A token alone would not show that this address is missing from the allowlist.
    await new (await import('./api.ts')).Api(settings).call('/gateway', z.unknown(), { signal });
    return {};
  },
};

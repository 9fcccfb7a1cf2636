import { z } from 'zod';
import type { WechatConfig } from '../../config/schema/channels/wechat.ts';
import { t } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const wechatSetup: Setup<WechatConfig> = {
  name: t('WeChat', '微信'),
  where: t('Have your phone ready: there is only a QR code to scan.', '请准备好手机，只需扫码即可。'),
  fields: [],
  check: async (settings, signal) => {
    if (settings.backend === 'wechaty')
      return {
        untested: t(
          'With wechaty, the login is tested only when Nodgate starts.',
          '使用 wechaty 时，登录状态要等 Nodgate 启动时才能验证。',
        ),
      };
    const [{ Api }, { Refusal }] = await Promise.all([import('./ilink/api.ts'), import('./ilink/wire.ts')]);
    try {
      await new Api(settings).call('getconfig', { ilink_user_id: settings.allowFrom[0] }, z.unknown(), { signal });
    } catch (error) {
      // Outside a conversation this call is refused, but a dead token is refused first, and differently.
      if (!(error instanceof Refusal)) throw error;
    }
    return {};
  },
};

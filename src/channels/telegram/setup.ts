import type { TelegramConfig } from '../../config/schema/channels/telegram.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

export const telegramSetup: Setup<TelegramConfig> = {
  name: verbatim('Telegram'),
  where: t(
    'In Telegram, send /newbot to @BotFather: https://t.me/BotFather\nChoose a name, and copy the token that it gives you.',
    '在 Telegram 里给 @BotFather 发送 /newbot：https://t.me/BotFather\n起好名字后，复制它给出的 token。',
  ),
  fields: [{ key: 'token', label: t('Bot token', '机器人 token'), secret: true }],
  check: async (settings, signal) => {
    const [{ Api }, { botSchema }] = await Promise.all([import('./api.ts'), import('./payloads.ts')]);
    const { username } = await new Api(settings).request('getMe', {}, botSchema, { signal });
    return { detail: t(`Your bot: https://t.me/${username}`, `你的机器人：https://t.me/${username}`) };
  },
};

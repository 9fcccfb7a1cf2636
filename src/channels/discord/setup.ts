import type { DiscordConfig } from '../../config/schema/channels/discord.ts';
import { t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';

/** To view channels, read their history, attach files, and send in channels and threads. */
const INVITATION = 'https://discord.com/oauth2/authorize?scope=bot+applications.commands&permissions=274878008320';

export const discordSetup: Setup<DiscordConfig> = {
  name: verbatim('Discord'),
  where: t(
    'At https://discord.com/developers/applications, choose New Application.\nOn its Bot page, press Reset Token and copy the token.',
    '打开 https://discord.com/developers/applications，点 New Application。\n在 Bot 页面点 Reset Token，复制 token。',
  ),
  fields: [{ key: 'token', label: t('Bot token', '机器人 token'), secret: true }],
  check: async (settings) => {
    const api = new (await import('./api.ts')).Api(settings);
    await api.call('get', '/gateway/bot').finally(() => api.close());
    // A token begins with the bot's id, which is public.
    const id = Buffer.from(settings.token.split('.')[0] ?? '', 'base64').toString();
    const link = `${INVITATION}&client_id=${/^\d+$/.test(id) ? id : 'APPLICATION_ID'}`;
    return { detail: t(`The bot must be in a server of yours: ${link}`, `机器人需要先加入你的某个服务器：${link}`) };
  },
};

import type { SlackConfig } from '../../config/schema/channels/slack.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import type { Setup } from '../setup-contract.ts';
import { MANIFEST } from './manifest.ts';

export const slackSetup: Setup<SlackConfig> = {
  name: verbatim('Slack'),
  where: joined(
    [
      t(
        'At https://api.slack.com/apps, choose Create New App, then From a manifest.\nPaste this line:',
        '打开 https://api.slack.com/apps，点 Create New App，选 From a manifest。\n粘贴下面这一行：',
      ),
      verbatim(JSON.stringify(MANIFEST)),
      t(
        'Install App gives the bot token. Under Basic Information, generate an\napp-level token with the scope connections:write.',
        '在 Install App 页面安装后，可得到机器人 token。再到 Basic Information\n生成一个 App-Level Token，权限选 connections:write。',
      ),
    ],
    '\n\n',
  ),
  fields: [
    { key: 'token', label: t('Bot token (xoxb-…)', '机器人 token（xoxb-…）'), secret: true },
    { key: 'appToken', label: t('App-level token (xapp-…)', 'App-Level Token（xapp-…）'), secret: true },
  ],
  check: async (settings, signal) => {
    const [{ Api }, { lacksScopes }] = await Promise.all([import('./api.ts'), import('./errors.ts')]);
    const api = new Api(settings);
    const { scopes } = await api.identify(signal);
    // An address that is never opened takes no event from a running gateway.
    await api.socketAddress(signal);
    const missing = MANIFEST.oauth_config.scopes.bot.filter((scope) => scopes && !scopes.includes(scope));
    if (missing.length > 0) throw new Problem(lacksScopes(missing.join(', ')));
    return {};
  },
};

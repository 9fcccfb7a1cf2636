import { t } from './language.ts';

/** The display name of a channel. One that is not listed is capitalised. */
export function channelName(channel: string): string {
  const names = new Map([
    ['web', t('Console', '控制台')],
    ['terminal', t('Terminal', '终端')],
    ['feishu', t('Feishu', '飞书')],
    ['dingtalk', t('DingTalk', '钉钉')],
    ['wechat', t('WeChat', '微信')],
    ['wecom', t('WeCom', '企业微信')],
    ['qq', 'QQ'],
    ['onebot', 'OneBot'],
  ]);
  return names.get(channel) ?? channel.charAt(0).toUpperCase() + channel.slice(1);
}

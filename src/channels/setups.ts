// What `nodgate init` and `nodgate doctor` need to know about each channel, one line each.
import type { Config } from '../config/schema.ts';
import { dingtalkSetup } from './dingtalk/setup.ts';
import { discordSetup } from './discord/setup.ts';
import { feishuSetup } from './feishu/setup.ts';
import { onebotSetup } from './onebot/setup.ts';
import { qqSetup } from './qq/setup.ts';
import type { Setup } from './setup-contract.ts';
import { slackSetup } from './slack/setup.ts';
import { telegramSetup } from './telegram/setup.ts';
import { wechatSetup } from './wechat/setup.ts';
import { wecomSetup } from './wecom/setup.ts';

const ALL: { [Name in Exclude<keyof Config['channels'], 'web'>]: Setup<NonNullable<Config['channels'][Name]>> } = {
  telegram: telegramSetup,
  wechat: wechatSetup,
  feishu: feishuSetup,
  dingtalk: dingtalkSetup,
  wecom: wecomSetup,
  qq: qqSetup,
  discord: discordSetup,
  slack: slackSetup,
  onebot: onebotSetup,
};

/** By channel. Each `check` must be given that channel's own section of the config. */
export const SETUPS: ReadonlyMap<string, Setup<unknown>> = new Map<string, Setup<unknown>>(Object.entries(ALL));

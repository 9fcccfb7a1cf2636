// What `nodgate init` and `nodgate doctor` need to know about each channel, one line each.
import type { Config } from '../config/schema.ts';
import type { Text } from '../i18n/text.ts';
import { dingtalkSetup } from './dingtalk/setup.ts';
import { discordSetup } from './discord/setup.ts';
import { feishuSetup } from './feishu/setup.ts';
import { onebotSetup } from './onebot/setup.ts';
import { qqSetup } from './qq/setup.ts';
import { telegramSetup } from './telegram/setup.ts';
import { wechatSetup } from './wechat/setup.ts';
import { wecomSetup } from './wecom/setup.ts';

/** A setting that a person is asked for. */
export interface Field {
  key: string;
  label: Text;
  secret?: boolean;
  optional?: boolean;
  initial?: string;
  choices?: readonly { value: string; label: Text }[];
}

interface Checked {
  /** Something of use that the check found, such as the bot's address. */
  detail?: Text;
  /** Why the credentials could not be put to the test. */
  untested?: Text;
}

export interface Setup<Settings> {
  name: Text;
  /** Two or three lines on where the credentials come from. */
  where: Text;
  /** What can be done on the platform only once the gateway is connected. */
  onceConnected?: Text;
  fields: readonly Field[];
  /** Takes no message, and leaves any gateway its connection. Rejects with a `Problem`. Loads the adapter itself. */
  check(settings: Settings, signal: AbortSignal): Promise<Checked>;
}

const ALL: { [Name in Exclude<keyof Config['channels'], 'web'>]: Setup<NonNullable<Config['channels'][Name]>> } = {
  telegram: telegramSetup,
  wechat: wechatSetup,
  feishu: feishuSetup,
  dingtalk: dingtalkSetup,
  wecom: wecomSetup,
  qq: qqSetup,
  discord: discordSetup,
  onebot: onebotSetup,
};

/** By channel. Each `check` must be given that channel's own section of the config. */
export const SETUPS: ReadonlyMap<string, Setup<unknown>> = new Map<string, Setup<unknown>>(Object.entries(ALL));

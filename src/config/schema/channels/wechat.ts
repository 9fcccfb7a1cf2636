import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy, seconds } from '../shared.ts';

const channelVersion = field.text.refine(
  (value) => /^\d{1,3}\.\d{1,3}\.\d{1,3}$/.test(value),
  field.advise('Give three numbers, such as 2.4.9.', '请填写由三个数字组成的版本号，例如 2.4.9。'),
);

export const wechat = z.strictObject({
  ...everyChannel,
  backend: field
    .choice(['ilink', 'wechaty'])
    .default('ilink')
    .describe("Tencent's bot API, or a personal account through wechaty, which risks a ban."),
  token: field.token.optional().describe('The iLink bot token. `nodgate login wechat` fills it in.'),
  botId: field.text.optional().describe("The iLink bot's id. `nodgate login wechat` fills it in."),
  apiRoot: field.root.optional().describe("The iLink API's address. The default is Tencent's."),
  cdnRoot: field.root.optional().describe("The address of iLink's file store. The default goes with apiRoot."),
  proxy,
  channelVersion: channelVersion
    .default('2.4.9')
    .describe("The version of Tencent's own client that iLink is told. Raise it if Tencent retires this one."),
  sendsPerMessage: field
    .number(z.number().int().min(2))
    .default(10)
    .describe('How many messages iLink lets the bot send after each one that it gets.'),
  sendGapSeconds: seconds.default(1).describe('The least time between two sends.'),
  messageLength: field
    .number(z.number().int().min(1000).max(4000))
    .default(1800)
    .describe("The length in characters at which a reply is split for iLink. Tencent's limit is unpublished."),
  captionWaitSeconds: seconds
    .default(10)
    .describe('How long a photo or file waits for the message that says what to do with it.'),
  puppet: field.text.optional().describe("The package of wechaty's puppet, such as wechaty-puppet-padlocal."),
  puppetToken: field.token.optional().describe("The token of the puppet's service, if it needs one."),
});

export type WechatConfig = z.output<typeof wechat>;

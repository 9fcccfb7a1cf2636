import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, positive, proxy } from '../shared.ts';

const count = (least: number): z.ZodType<number, unknown> => field.number(z.number().int().min(least));

export const qq = z.strictObject({
  ...everyChannel,
  appId: field.id.describe("The bot's AppID, from q.qq.com."),
  secret: field.token.describe("The bot's AppSecret."),
  apiRoot: field.root.default('https://api.bot.qq.com').describe("The bot API's address."),
  tokenRoot: field.root.optional().describe('The address that issues access tokens. The default is apiRoot.'),
  loginRoot: field.root
    .optional()
    .describe('The address that `nodgate login qq` uses. The default is https://q.qq.com.'),
  proxy,
  directReplies: count(2).default(4).describe('How many replies QQ allows to one message in a private chat.'),
  directReplySeconds: positive.default(3600).describe('How long a message in a private chat can be replied to.'),
  groupReplies: count(2).default(5).describe('How many replies QQ allows to one message in a group.'),
  groupReplySeconds: positive.default(300).describe('How long a message in a group can be replied to.'),
  activePerMinute: count(1).default(20).describe('How many messages that are not replies a chat may get in a minute.'),
  typing: field.flag.default(true).describe('Show that the bot is typing in a private chat. That may use up a reply.'),
  streaming: field.flag.default(true).describe('Show a long answer in a private chat while it is written.'),
  messageLength: count(1000).default(4500).describe('The length in characters at which a reply is split.'),
});

export type QqConfig = z.output<typeof qq>;

import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const feishu = z.strictObject({
  ...everyChannel,
  appId: field.text.describe("The app's App ID, which starts with cli_."),
  secret: field.token.describe("The app's App Secret."),
  apiRoot: field.root
    .default('https://open.feishu.cn')
    .describe("The Open Platform's address. For Lark, it is https://open.larksuite.com."),
  loginRoot: field.root
    .optional()
    .describe("The address that `nodgate login feishu` uses. The default is Feishu's or Lark's."),
  proxy,
  reactions: field.flag.default(true).describe('Mark a message with a reaction until its task ends.'),
  streaming: field.flag
    .default(false)
    .describe('Stream a reply into a card. That is about one API call a second, counted in the monthly quota.'),
});

export type FeishuConfig = z.output<typeof feishu>;

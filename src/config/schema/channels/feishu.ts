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
  proxy,
});

export type FeishuConfig = z.output<typeof feishu>;

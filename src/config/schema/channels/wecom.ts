import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const wecom = z.strictObject({
  ...everyChannel,
  botId: field.text.describe("The smart robot's Bot ID."),
  secret: field.token.describe("The smart robot's Secret for the long connection."),
  apiRoot: field.root
    .optional()
    .describe(
      'Stands in for openws.work.weixin.qq.com. An https:// address is opened as wss://, and http:// as ws://.',
    ),
  proxy,
});

export type WecomConfig = z.output<typeof wecom>;

import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const dingtalk = z.strictObject({
  ...everyChannel,
  appId: field.text.describe("The app's Client ID, also called AppKey."),
  secret: field.token.describe("The app's Client Secret, also called AppSecret."),
  robotCode: field.text.optional().describe("The robot's code, if it is not the Client ID."),
  cardTemplate: field.text
    .optional()
    .describe('The id of a card template, for cards that show their outcome. Without it, a button types its command.'),
  reactions: field.flag
    .default(false)
    .describe('Mark a message with a reaction until its task ends. That is two more calls of the monthly quota.'),
  apiRoot: field.root.optional().describe('Stands in for api.dingtalk.com and oapi.dingtalk.com.'),
  proxy,
});

export type DingtalkConfig = z.output<typeof dingtalk>;

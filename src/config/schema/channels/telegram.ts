import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const telegram = z.strictObject({
  ...everyChannel,
  token: field.token.describe("The bot's token, from @BotFather."),
  apiRoot: field.root.default('https://api.telegram.org').describe("The Bot API's address."),
  proxy,
  drafts: field.flag
    .default(true)
    .describe('Show a reply in a private chat as a draft with a Stop button. Off, it is a message that is edited.'),
  tables: field.flag
    .default(true)
    .describe('Send a reply that has a table as a rich message. Turn it off if your app is too old to show one.'),
  pollSeconds: field.number(z.number().int().min(1).max(50)).default(30).describe('How long one poll stays open.'),
});

export type TelegramConfig = z.output<typeof telegram>;

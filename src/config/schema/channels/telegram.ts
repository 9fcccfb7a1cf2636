import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const telegram = z.strictObject({
  ...everyChannel,
  token: field.token.describe("The bot's token, from @BotFather."),
  apiRoot: field.root.default('https://api.telegram.org').describe("The Bot API's address."),
  proxy,
  pollSeconds: field.number(z.number().int().min(1).max(50)).default(30).describe('How long one poll stays open.'),
});

export type TelegramConfig = z.output<typeof telegram>;

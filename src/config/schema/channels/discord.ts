import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const discord = z.strictObject({
  ...everyChannel,
  token: field.token.describe("The bot's token, from the Bot page of the Developer Portal."),
  apiRoot: field.root.default('https://discord.com/api').describe("The API's address."),
  proxy,
  messageContent: field.flag
    .default(false)
    .describe('Also read server messages that do not mention the bot. Turn on Message Content Intent in the portal.'),
});

export type DiscordConfig = z.output<typeof discord>;

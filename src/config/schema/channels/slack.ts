import { z } from 'zod';
import * as field from '../../fields.ts';
import { everyChannel, proxy } from '../shared.ts';

export const slack = z.strictObject({
  ...everyChannel,
  token: field.token.describe('The Bot User OAuth Token, which starts with xoxb-.'),
  appToken: field.token.describe('An app-level token with connections:write, which starts with xapp-.'),
  apiRoot: field.root.default('https://slack.com/api').describe("The Web API's address."),
  proxy,
});

export type SlackConfig = z.output<typeof slack>;

// Every setting. After a change here, run `node scripts/config-schema.mjs`.
import { z } from 'zod';
import * as field from './fields.ts';

export const MODES = ['ask', 'auto-edit', 'full-auto', 'custom'] as const;
export type Mode = (typeof MODES)[number];

export const THINKING_LEVELS = ['off', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

const PROVIDER_TYPES = ['anthropic'] as const;
const TARGET_TYPES = ['feishu', 'dingtalk', 'wecom'] as const;

const positive = field.number(z.number().positive());
const seconds = field.number(z.number().min(0));
const proxy = field.proxy.optional().describe('An HTTP proxy for this service alone, such as http://127.0.0.1:7890.');

const defaults = z.strictObject({
  model: field.text.optional().describe('The model, as provider/model.'),
  thinking: field.choice(THINKING_LEVELS).optional().describe('How hard the model thinks.'),
  mode: field.choice(MODES).optional().describe('What runs without asking.'),
  workspace: field.folder.optional().describe('The working folder: a full path, or one that starts with ~/.'),
});

const provider = z.strictObject({
  type: field.choice(PROVIDER_TYPES).describe("The API it speaks. May be left out when it is the provider's name."),
  apiKey: field.token.optional().describe('The API key.'),
  baseUrl: field.root.optional().describe("The API's address, if not the usual one."),
  proxy,
  models: field.list(field.text).default([]).describe('Ids of the models that it serves.'),
  stallSeconds: positive.default(90).describe('How long a silent request is waited for.'),
});

const channel = {
  allowFrom: field.list(field.id).default([]).describe('Ids of the owners, who chat, approve and change settings.'),
  guests: field.list(field.id).default([]).describe('Ids of people or groups who may only chat.'),
  defaults: defaults.prefault({}).describe('Overrides the top-level defaults in this channel.'),
};

const telegram = z.strictObject({
  ...channel,
  token: field.token.describe("The bot's token, from @BotFather."),
  apiRoot: field.root.default('https://api.telegram.org').describe("The Bot API's address."),
  proxy,
  pollSeconds: field.number(z.number().int().min(1).max(50)).default(30).describe('How long one poll stays open.'),
});

const channels = z.strictObject({ telegram: telegram.optional().describe('A Telegram bot.') });

const rules = field.list(field.rule).default([]);

const approval = z.strictObject({
  base: field.choice(['ask', 'auto-edit', 'full-auto']).default('ask').describe('The mode that custom builds on.'),
  allow: rules.describe('Calls that run unasked in custom mode, such as "run_bash:npm test".'),
  ask: rules.describe('Calls that always ask in custom mode, such as "mcp__*".'),
  deny: rules.describe('Calls that are refused in every mode, such as "run_bash:git push".'),
  deferSeconds: seconds.default(60).describe('How long the agent waits on a card before it turns to other work.'),
  expireMinutes: positive.default(1440).describe('When an unanswered card becomes a denial.'),
});

const limits = z.strictObject({
  turnUsd: positive.default(2).describe('US dollars that one turn may spend before it asks to continue.'),
  dayUsd: positive.default(20).describe('US dollars that one day may spend before a turn asks to continue.'),
  turnSteps: field
    .number(z.number().int().positive())
    .default(100)
    .describe('Model requests that one turn may make before it asks to continue.'),
});

const target = z.strictObject({
  type: field.choice(TARGET_TYPES).describe("The robot's platform. May be left out when it is the target's name."),
  url: field.webhook.describe("The robot's webhook address."),
  secret: field.token.optional().describe('The signing secret, if the robot has one.'),
  keyword: field.text.optional().describe('The keyword that the robot requires, if any.'),
  proxy,
  chats: field
    .list(field.chat([...Object.keys(channels.shape), 'terminal']))
    .optional()
    .describe('Report only on these, each a channel or channel:chatId.'),
  includeAnswer: field.flag.default(true).describe('Whether a notice holds the start of the answer.'),
});

const notify = z.strictObject({
  when: field.choice(['never', 'long', 'failure', 'always']).default('long').describe('Which turns get a notice.'),
  afterSeconds: seconds.default(60).describe('The working time that makes a turn long.'),
  targets: field.named(target, TARGET_TYPES).default({}).describe('Group robots, by a name of your choosing.'),
});

export const configSchema = z.strictObject({
  language: field.choice(['auto', 'en', 'zh']).default('auto').describe("The language of the gateway's own texts."),
  timezone: field.timezone.optional().describe("A zone such as Asia/Shanghai. The default is the machine's."),
  logLevel: field.choice(['debug', 'info', 'warn', 'error']).default('info').describe('How much is logged.'),
  providers: field.named(provider, PROVIDER_TYPES).default({}).describe('Model providers, by a name of your choosing.'),
  defaults: defaults.prefault({}).describe('What a new session starts with.'),
  channels: channels.prefault({}).describe('The chat apps to connect to.'),
  approval: approval.prefault({}).describe('Rules and timing of approvals. Deny beats ask, and ask beats allow.'),
  limits: limits.prefault({}).describe('Where a turn stops and offers to continue.'),
  notify: notify.prefault({}).describe('Notices to group robots when a turn ends.'),
});

export type Config = z.output<typeof configSchema>;
export type Defaults = z.output<typeof defaults>;
export type ProviderConfig = z.output<typeof provider>;
export type ChannelConfig = z.output<z.ZodObject<typeof channel>>;
export type TelegramConfig = z.output<typeof telegram>;
export type TargetConfig = z.output<typeof target>;

/** The channels' sections by name, for code that treats them all alike. */
export function channelsOf(config: Config): Record<string, ChannelConfig | undefined> {
  return config.channels;
}

import { z } from 'zod';

export const MODES = ['ask', 'auto-edit', 'full-auto', 'custom'] as const;
export type Mode = (typeof MODES)[number];

export const THINKING_LEVELS = ['off', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];

const defaults = z.strictObject({
  model: z.string().optional(),
  thinking: z.enum(THINKING_LEVELS).optional(),
  mode: z.enum(MODES).optional(),
  workspace: z.string().optional(),
});

const provider = z.strictObject({
  type: z.enum(['anthropic']),
  apiKey: z.string().optional(),
  baseUrl: z.string().optional(),
  proxy: z.string().optional(),
  models: z.array(z.string()).default([]),
  stallSeconds: z.number().positive().default(90),
});

const channel = {
  allowFrom: z.array(z.string()).default([]),
  guests: z.array(z.string()).default([]),
  defaults: defaults.prefault({}),
};

const telegram = z.strictObject({
  ...channel,
  token: z.string(),
  apiRoot: z.string().default('https://api.telegram.org'),
  proxy: z.string().optional(),
  pollSeconds: z.number().int().min(1).max(50).default(30),
});

const target = z.strictObject({
  type: z.enum(['feishu', 'dingtalk', 'wecom']),
  url: z.string(),
  secret: z.string().optional(),
  keyword: z.string().optional(),
  proxy: z.string().optional(),
  chats: z.array(z.string()).optional(),
  includeAnswer: z.boolean().default(true),
});

export const configSchema = z.strictObject({
  language: z.enum(['auto', 'en', 'zh']).default('auto'),
  timezone: z.string().optional(),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  providers: z.record(z.string(), provider).default({}),
  defaults: defaults.prefault({}),
  channels: z.strictObject({ telegram: telegram.optional() }).prefault({}),
  approval: z
    .strictObject({
      base: z.enum(['ask', 'auto-edit', 'full-auto']).default('ask'),
      allow: z.array(z.string()).default([]),
      ask: z.array(z.string()).default([]),
      deny: z.array(z.string()).default([]),
      deferSeconds: z.number().min(0).default(60),
      expireMinutes: z.number().positive().default(1440),
    })
    .prefault({}),
  limits: z
    .strictObject({
      turnUsd: z.number().positive().default(2),
      dayUsd: z.number().positive().default(20),
      turnSteps: z.number().int().positive().default(100),
    })
    .prefault({}),
  notify: z
    .strictObject({
      when: z.enum(['never', 'long', 'failure', 'always']).default('long'),
      afterSeconds: z.number().min(0).default(60),
      targets: z.record(z.string(), target).default({}),
    })
    .prefault({}),
});

export type Config = z.output<typeof configSchema>;
export type Defaults = z.output<typeof defaults>;
export type ProviderConfig = z.output<typeof provider>;
export type ChannelConfig = z.output<z.ZodObject<typeof channel>>;
export type TelegramConfig = z.output<typeof telegram>;
export type TargetConfig = z.output<typeof target>;

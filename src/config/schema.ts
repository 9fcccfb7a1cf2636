// Every setting. After a change here, run `node scripts/config-schema.mjs`.
import { z } from 'zod';
import * as field from './fields.ts';
import { nearest } from './nearest.ts';
import { rule } from './rule.ts';
import { agent, builtInAgents } from './schema/agents.ts';
import { browser } from './schema/browser.ts';
import { dingtalk } from './schema/channels/dingtalk.ts';
import { discord } from './schema/channels/discord.ts';
import { feishu } from './schema/channels/feishu.ts';
import { onebot } from './schema/channels/onebot.ts';
import { qq } from './schema/channels/qq.ts';
import { slack } from './schema/channels/slack.ts';
import { telegram } from './schema/channels/telegram.ts';
import { web } from './schema/channels/web.ts';
import { wechat } from './schema/channels/wechat.ts';
import { wecom } from './schema/channels/wecom.ts';
import { desktop } from './schema/desktop.ts';
import { engines } from './schema/engines.ts';
import { hooks, plugins } from './schema/hooks.ts';
import { refuseDuplicateNames, servers } from './schema/mcp.ts';
import { serve } from './schema/mcp-serve.ts';
import { providers } from './schema/providers.ts';
import { python, sandbox } from './schema/sandbox.ts';
import { defaults, type everyChannel, positive, proxy, seconds } from './schema/shared.ts';
import { skills } from './schema/skills.ts';
import { checkSpeech, speech } from './schema/speech.ts';
import { vision } from './schema/vision.ts';
import { fetch, search } from './schema/web.ts';
import { webhooks } from './schema/webhooks.ts';

export type { AgentConfig } from './schema/agents.ts';
export type { ModelConfig, Preset, ProviderConfig } from './schema/providers.ts';
export { MODES, type Mode, THINKING_LEVELS, type ThinkingLevel } from './schema/shared.ts';

const TARGET_TYPES = ['feishu', 'dingtalk', 'wecom'] as const;

const channels = z.strictObject({
  telegram: telegram.optional().describe('A Telegram bot.'),
  wechat: wechat.optional().describe('A WeChat bot, or a personal account through wechaty.'),
  qq: qq.optional().describe("A bot on QQ's official API."),
  onebot: onebot.optional().describe('A QQ account, through a OneBot v11 client such as NapCat.'),
  discord: discord.optional().describe('A Discord bot.'),
  slack: slack.optional().describe('A Slack app in Socket Mode.'),
  feishu: feishu.optional().describe('A Feishu or Lark app with a bot.'),
  dingtalk: dingtalk.optional().describe('A DingTalk app with a robot in Stream mode.'),
  wecom: wecom.optional().describe('A WeCom smart robot in API mode.'),
  web: web.optional().describe('The web console, which is on unless it is turned off here.'),
});

const rules = field.list(rule).default([]);

const approval = z.strictObject({
  base: field.choice(['ask', 'auto-edit', 'full-auto']).default('ask').describe('The mode that custom builds on.'),
  allow: rules.describe('Calls that run unasked in custom mode, such as "run_bash:npm test".'),
  ask: rules.describe('Calls that always ask in custom mode, such as "mcp__*".'),
  deny: rules.describe('Calls that are refused in every mode, such as "run_bash:git push".'),
  deferSeconds: seconds.default(60).describe('How long the agent waits on a card before it turns to other work.'),
  consoleDeferSeconds: seconds.default(3).describe('The same for a task at the console, if that is shorter.'),
  expireMinutes: positive.default(1440).describe('When an unanswered card becomes a denial.'),
});

const limits = z.strictObject({
  turnUsd: positive.default(2).describe('US dollars that one turn may spend before it asks to continue.'),
  dayUsd: positive.default(20).describe('US dollars that one day may spend before a turn asks to continue.'),
  turnSteps: field
    .number(z.number().int().positive())
    .default(100)
    .describe('Model requests that one turn may make before it asks to continue.'),
  contextTokens: field
    .number(z.number().int().min(8000))
    .default(200_000)
    .describe('The most context that is used, even if the model takes more: a long one makes every request dear.'),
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
  includeAnswer: field.flag.default(false).describe('Whether a notice holds the start of the answer.'),
});

const notify = z.strictObject({
  when: field.choice(['never', 'long', 'failure', 'always']).default('long').describe('Which turns get a notice.'),
  afterSeconds: seconds.default(60).describe('The working time that makes a turn long.'),
  targets: field.named(target, TARGET_TYPES).default({}).describe('Group robots, by a name of your choosing.'),
});

const settings = z.strictObject({
  language: field.choice(['auto', 'en', 'zh']).default('auto').describe("The language of the gateway's own texts."),
  timezone: field.timezone.optional().describe("A zone such as Asia/Shanghai. The default is the machine's."),
  logLevel: field.choice(['debug', 'info', 'warn', 'error']).default('info').describe('How much is logged.'),
  providers: providers.default({}).describe('Model providers, by a name of your choosing.'),
  defaults: defaults.prefault({}).describe('What a new session starts with.'),
  projects: field
    .named(field.folder, [])
    .default({})
    .describe('Folders that /project opens, by a name of your choosing.'),
  channels: channels.prefault({}).describe('The chat apps to connect to.'),
  forwardHeld: field.flag
    .default(false)
    .describe(
      "Whether a card or answer that one app cannot deliver is also sent to an owner's private chat in another.",
    ),
  agents: field.named(agent, []).default({}).describe('Personas with their own defaults and tools, by name.'),
  skills: skills.prefault({}).describe('Where skills are found.'),
  sessions: z
    .strictObject({
      folder: field.folder.optional().describe("Where new sessions' folders go. The default is ~/Nodgate/Sessions."),
    })
    .prefault({})
    .describe('Sessions.'),
  notes: z
    .strictObject({
      folder: field.folder.optional().describe("A Markdown vault, which joins the scope of owners' sessions."),
    })
    .prefault({})
    .describe('Your notes.'),
  hooks: hooks.prefault({}).describe('Commands that run around tool calls and at the end of a turn.'),
  plugins: plugins.default({}).describe('Local modules that add tools, by a name of your choosing.'),
  engines: engines.default({}).describe('Coding agents that can take the turns, by name. See defaults.engine.'),
  mcp: z
    .strictObject({
      servers: servers.default({}).describe('MCP servers whose tools the agent may use, by a name of your choosing.'),
      mcpServers: servers.default({}).describe('Another name for servers.'),
      serve: serve.prefault({}).describe('Lets other programs use this gateway as an MCP server.'),
    })
    .prefault({})
    .describe('The Model Context Protocol, both ways.'),
  mcpServers: servers.default({}).describe('More of mcp.servers, so that a block from another client can be pasted.'),
  search: search.prefault({}).describe('The engines behind web_search.'),
  fetch: fetch.prefault({}).describe('How web_fetch reads pages.'),
  sandbox: sandbox.prefault({}).describe('The sandbox for scripts and commands.'),
  python: python.prefault({}).describe("The gateway's own Python environment."),
  vision: vision.prefault({}).describe('How read_image and check_image read pictures.'),
  speech: speech.optional().describe('The service that transcribes voice messages.'),
  browser: browser.prefault({}).describe('The browser that the agent drives.'),
  desktop: desktop.prefault({}).describe("The agent's use of this computer's screen, mouse and keyboard."),
  webhooks: webhooks.prefault({}).describe('The listener for automations that a webhook triggers.'),
  approval: approval.prefault({}).describe('Rules and timing of approvals. Deny beats ask, and ask beats allow.'),
  limits: limits.prefault({}).describe('Where a turn stops and offers to continue.'),
  notify: notify.prefault({}).describe('Notices to group robots when a turn ends.'),
});

export const configSchema = settings.superRefine((config, context) => {
  refuseDuplicateNames(config, context);
  checkSpeech(config, context);
  for (const [name, channel] of Object.entries(config.channels)) {
    if (channel?.agent === undefined) continue;
    const names = [...Object.keys(config.agents), ...builtInAgents().keys()];
    if (names.includes(channel.agent)) continue;
    const advice = field.advise(
      'Name one of the agents under "agents", or a built-in one.',
      '请填写 "agents" 中已有的名称，或内置助手的名称。',
      (typed) => nearest(typed, names),
    );
    context.addIssue({ code: 'custom', path: ['channels', name, 'agent'], params: advice.params });
  }
});

export type Config = z.output<typeof settings>;
export type Defaults = z.output<typeof defaults>;
export type ChannelConfig = z.output<z.ZodObject<typeof everyChannel>>;
export type TargetConfig = z.output<typeof target>;

/** The chat apps' sections by name, for code that treats them all alike. The console is no chat app. */
export function channelsOf({ channels: { web: _, ...apps } }: Config): Record<string, ChannelConfig | undefined> {
  return apps;
}

/** The section of any channel, the console included. */
export function sectionOf(config: Config, channel: string): Pick<ChannelConfig, 'defaults' | 'agent'> | undefined {
  return channel === 'web' ? config.channels.web : channelsOf(config)[channel];
}

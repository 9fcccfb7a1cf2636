// Every channel, one line each. A channel's code is imported only when it is opened.
import type { Config } from '../config/schema.ts';
import { type Channel, type ChannelHost, WEB } from './contract.ts';
import type { ConsoleHost } from './web/channel.ts';

/** Always on. */
export const TERMINAL = 'terminal';
/** On unless it is turned off. */
export { WEB };

/**
 * The terminal and the console. Only the machine's user can reach them, so whoever writes there is an owner. That owner
 * may be away from the computer.
 */
export function isLocalChannel(channel: string): boolean {
  return channel === TERMINAL || channel === WEB;
}

/** The keys under which a channel keeps recent messages' words in its state. Forgetting a session deletes them. */
export const STATE_WITH_MESSAGES = [
  { channel: 'wechat', keys: 'quote:*' },
  { channel: 'wecom', keys: 'cards' },
  { channel: 'wecom', keys: 'streams' },
  { channel: 'qq', keys: 'streams:*' },
  { channel: 'feishu', keys: 'streams' },
  { channel: 'slack', keys: 'streams' },
];

export interface ChannelEntry {
  /** Only the console's channel uses `consoleHost`. */
  open(host: ChannelHost, consoleHost: ConsoleHost): Promise<Channel>;
  /** A person's id is also the id of the private chat with them, so an owner can be reached before they write. */
  chatIsPerson?: boolean;
  /** What a typed command starts with, where the app keeps `/` for itself. */
  commandPrefix?: string;
}

function entry<Settings>(
  settings: Settings | undefined,
  load: () => Promise<(settings: Settings, host: ChannelHost) => Channel | Promise<Channel>>,
  traits: Omit<ChannelEntry, 'open'> = {},
): ChannelEntry | undefined {
  return settings === undefined ? undefined : { ...traits, open: async (host) => (await load())(settings, host) };
}

/** The channels that are on, by name. */
export function channelEntries({ channels }: Config): Map<string, ChannelEntry> {
  const all = {
    telegram: entry(channels.telegram, async () => (await import('./telegram/channel.ts')).createTelegram, {
      chatIsPerson: true,
    }),
    wechat: entry(channels.wechat, async () => (await import('./wechat/channel.ts')).createWechat),
    qq: entry(channels.qq, async () => (await import('./qq/channel.ts')).createQq),
    onebot: entry(channels.onebot, async () => (await import('./onebot/channel.ts')).createOnebot, {
      chatIsPerson: true,
    }),
    discord: entry(channels.discord, async () => (await import('./discord/channel.ts')).createDiscord, {
      chatIsPerson: true,
    }),
    slack: entry(channels.slack, async () => (await import('./slack/channel.ts')).createSlack, {
      chatIsPerson: true,
      commandPrefix: '!',
    }),
    feishu: entry(channels.feishu, async () => (await import('./feishu/channel.ts')).createFeishu, {
      chatIsPerson: true,
    }),
    dingtalk: entry(channels.dingtalk, async () => (await import('./dingtalk/channel.ts')).createDingtalk, {
      chatIsPerson: true,
    }),
    wecom: entry(channels.wecom, async () => (await import('./wecom/channel.ts')).createWecom, { chatIsPerson: true }),
    [TERMINAL]: { open: async (host: ChannelHost) => (await import('./terminal/channel.ts')).createTerminal(host) },
    [WEB]: channels.web?.enabled !== false && {
      open: async (host: ChannelHost, consoleHost: ConsoleHost) =>
        (await import('./web/channel.ts')).createWeb(channels.web?.port, host, consoleHost),
    },
  };
  return new Map(Object.entries(all).flatMap(([name, each]) => (each ? [[name, each] as const] : [])));
}

/** A command as it is typed in the chat apps that are set up, and then a line for each app in which that differs. */
export function asTyped(command: string, config: Config): string[] {
  const apps = [...channelEntries(config)].filter(([name]) => !isLocalChannel(name));
  const prefixes = apps.map(([name, { commandPrefix: prefix = '/' }]) => ({ name, prefix }));
  const usual = (prefixes.find(({ prefix }) => prefix === '/') ?? prefixes[0])?.prefix ?? '/';
  const others = prefixes.filter(({ prefix }) => prefix !== usual);
  return [usual + command, ...others.map(({ name, prefix }) => `${name}:  ${prefix}${command}`)];
}

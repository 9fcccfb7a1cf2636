// Between the core's addresses and Discord's channels. A private chat is addressed by the person, and a thread under its parent.
import { z } from 'zod';
import type { DiscordConfig } from '../../config/schema/channels/discord.ts';
import { t } from '../../i18n/text.ts';
import { type Address, type ChannelHost, SendError } from '../contract.ts';
import { type Stored, stored } from '../kit/stored.ts';
import type { Api } from './api.ts';
import { CODE, ignoreUnlessTemporary, ignoring } from './errors.ts';
import { CHANNEL, type ChannelInfo, channelSchema, identified, type Message, snowflake } from './payloads.ts';

const PUBLIC_THREAD_TYPES = [10, 11];
const THREAD_TYPES = [...PUBLIC_THREAD_TYPES, 12];
/** Each costs a request whenever a new session begins. */
const MAX_DMS = 40;
const MAX_SERVER_CHANNELS = 200;

/** Every message up to `readTo` has been dealt with. */
const dmSchema = z.object({ person: snowflake, channel: snowflake, readTo: snowflake });
/** A server's channel, or a thread in `parent`. */
const serverChannelSchema = z.object({
  id: snowflake,
  parent: snowflake.optional(),
  isPublicThread: z.boolean().optional(),
});
export type Dm = z.output<typeof dmSchema>;
type ServerChannel = z.output<typeof serverChannelSchema>;

export function directAddress(person: string): Address {
  return { channel: 'discord', chat: person };
}

function addressOf({ id, parent }: ServerChannel): Address {
  return parent ? { channel: 'discord', chat: parent, thread: id } : { channel: 'discord', chat: id };
}

export class Chats {
  readonly #dms: Stored<Dm[]>;
  readonly #serverChannels: Stored<ServerChannel[]>;
  /** The bot's own role in each server. Stored, because a resumed session does not list the servers again. */
  readonly #roles: Stored<Record<string, string>>;

  constructor(
    private readonly api: Api,
    state: ChannelHost['state'],
    private readonly config: DiscordConfig,
  ) {
    // A token starts with the bot's id, so these outlast a reset of the token, but not a change of bot.
    const [bot = ''] = config.token.split('.');
    this.#dms = stored(state, 'dms', bot, z.array(dmSchema));
    this.#serverChannels = stored(state, 'rooms', bot, z.array(serverChannelSchema));
    this.#roles = stored(state, 'roles', bot, z.record(snowflake, snowflake));
  }

  ownRole(server: string): string | undefined {
    return this.#roles.get()?.[server];
  }

  noteOwnRole(server: string, role: string): void {
    if (this.ownRole(server) !== role) this.#roles.set({ ...this.#roles.get(), [server]: role });
  }

  /** The most recently used first. */
  dms(): Dm[] {
    return this.#dms.get() ?? [];
  }

  /** Also moves a known chat's `readTo`, but never back. */
  noteDm(dm: Dm): void {
    const all = this.dms();
    const known = all.find(({ channel }) => channel === dm.channel);
    const newer = known && BigInt(known.readTo) > BigInt(dm.readTo) ? known : dm;
    const recent = [newer, ...all.filter(({ person }) => person !== dm.person)];
    this.#dms.set(recent.filter(({ person }, index) => index < MAX_DMS || this.config.allowFrom.includes(person)));
  }

  /** Remembers a server's channel or thread, and returns its address. */
  noteServerChannel({ id, type, parent_id }: ChannelInfo): Address {
    // The parent of anything else is a category.
    const parent = (THREAD_TYPES.includes(type) && parent_id) || undefined;
    const channel = { id, parent, isPublicThread: PUBLIC_THREAD_TYPES.includes(type) };
    const others = (this.#serverChannels.get() ?? []).filter((each) => each.id !== id);
    this.#serverChannels.set([channel, ...others].slice(0, MAX_SERVER_CHANNELS));
    return addressOf(channel);
  }

  /** A message in a server does not name its thread's parent, so that is asked for once. */
  async serverAddressOf({ channel_id: id, channel_type }: Message): Promise<Address> {
    const known = this.#serverChannel(id);
    if (known) return addressOf(known);
    const asked =
      channel_type === CHANNEL.text
        ? undefined
        : await this.api.request(channelSchema, 'get', `/channels/${id}`).catch(ignoreUnlessTemporary);
    return this.noteServerChannel(asked ?? { id, type: CHANNEL.text });
  }

  /** Whether it is known that all who can read the parent channel could read this thread. */
  isPublicThread({ thread }: Address): boolean {
    return thread !== undefined && this.#serverChannel(thread)?.isPublicThread === true;
  }

  /** The id of the channel that takes this address's messages. */
  async channelAt({ chat, thread }: Address): Promise<string> {
    const id = thread ?? chat;
    if (!snowflake.safeParse(id).success) {
      throw new SendError(
        'permanent',
        t(`${id} is not a Discord id, which is all digits.`, `${id} 不是 Discord ID，ID 应当全是数字。`),
      );
    }
    if (thread || this.#serverChannel(id)) return id;
    const dm = this.dms().find(({ person }) => person === id);
    if (dm) return dm.channel;
    return (await this.#isServerChannel(id)) ? id : this.#openDm(id);
  }

  #serverChannel(id: string): ServerChannel | undefined {
    return this.#serverChannels.get()?.find((channel) => channel.id === id);
  }

  /** An id does not show whether it is a person's or a channel's. */
  async #isServerChannel(id: string): Promise<boolean> {
    if (this.config.allowFrom.includes(id)) return false;
    const info = await this.api.request(channelSchema, 'get', `/channels/${id}`).catch(ignoring(CODE.unknownChannel));
    if (info) this.noteServerChannel(info);
    return info !== undefined;
  }

  async #openDm(person: string): Promise<string> {
    const opened = identified.extend({ last_message_id: snowflake.nullish() });
    const { id, last_message_id } = await this.api.request(opened, 'post', '/users/@me/channels', {
      body: { recipient_id: person },
    });
    // The gateway must not act on messages from before it knew this chat.
    this.noteDm({ person, channel: id, readTo: last_message_id ?? id });
    return id;
  }
}

// Hands the gateway's events to the core, and fetches the direct messages that fell between two sessions.

import { z } from 'zod';
import type { ChannelHost } from '../contract.ts';
import { unexpectedResponse } from '../kit/errors.ts';
import type { Api } from './api.ts';
import { type Chats, type Dm, directAddress } from './chats.ts';
import { DISCORD, ignoreUnlessTemporary } from './errors.ts';
import { editOf, eventOf, isForBot, messageOf, type Self } from './inbound.ts';
import type { Interactions } from './interactions.ts';
import { publishMenu } from './menu.ts';
import {
  CHANNEL,
  type InteractionRef,
  identified,
  interactionRefSchema,
  interactionSchema,
  type Message,
  messageSchema,
  readySchema,
  serverSchema,
} from './payloads.ts';
import type { Session, Sessions } from './sessions.ts';

const PAGE = 100;

interface Dependencies {
  api: Api;
  chats: Chats;
  sessions: Sessions;
  interactions: Interactions;
  host: ChannelHost;
}

export class Intake {
  constructor(private readonly deps: Dependencies) {}

  /** Starts an interaction's timer at once. Returns a function that does the rest, to be run in the order of events. */
  take(name: string, data: unknown): () => Promise<void> {
    const ref = name === 'INTERACTION_CREATE' ? this.#read(interactionRefSchema, data) : undefined;
    if (ref) this.deps.interactions.expect(ref);
    return async () => {
      const { sessions } = this.deps;
      if (name === 'READY') this.#begin(data);
      const session = sessions.current;
      if (!session) return;
      if (session.behind) await this.#catchUp(session);
      if (name === 'READY' || name === 'RESUMED') this.#publishMenu(session);
      if (name === 'MESSAGE_CREATE') await this.#message(data, session);
      if (name === 'MESSAGE_UPDATE') await this.#edit(data, session);
      if (name === 'MESSAGE_DELETE') await this.#recall(data);
      if (name === 'GUILD_CREATE') this.#noteServer(data, session);
      if (ref) await this.#interaction(ref, data);
    };
  }

  #begin(data: unknown): void {
    const ready = this.#read(readySchema, data);
    if (!ready) throw unexpectedResponse(DISCORD);
    this.deps.sessions.begin(ready);
  }

  /** Commands can be typed without the menu, so nothing waits for it. */
  #publishMenu({ application }: Session): void {
    const { api, host } = this.deps;
    publishMenu(api, host, application).catch((error: unknown) =>
      host.log.warn({ err: error }, 'the slash commands were not registered'),
    );
  }

  #noteServer(data: unknown, { bot }: Session): void {
    const server = this.#read(serverSchema, data);
    const role = server?.roles.find(({ tags }) => tags?.bot_id === bot);
    if (server && role) this.deps.chats.noteOwnRole(server.id, role.id);
  }

  #selfIn({ guild_id: server }: Message, { bot }: Session): Self {
    return { id: bot, role: server ? this.deps.chats.ownRole(server) : undefined };
  }

  async #edit(data: unknown, session: Session): Promise<void> {
    const message = messageSchema.safeParse(data).data;
    const edit = message && editOf(message, this.#selfIn(message, session));
    if (edit) await this.deps.host.receive([edit]);
  }

  async #recall(data: unknown): Promise<void> {
    const id = this.#read(identified, data)?.id;
    if (id) await this.deps.host.receive([{ kind: 'amendment', channel: 'discord', id }]);
  }

  async #message(data: unknown, session: Session): Promise<void> {
    const { chats, host } = this.deps;
    const message = this.#read(messageSchema, data);
    if (!message) return;
    const bot = this.#selfIn(message, session);
    if (!isForBot(message, bot, host.menu)) return;
    const { id, author, channel_id: channel, guild_id: server } = message;
    const address = server ? await chats.serverAddressOf(message) : directAddress(author.id);
    // The chat has to be known by the time that the core answers in it.
    if (!server) this.#noteNewDm(author.id, channel, id);
    await host.receive([messageOf(message, address, bot)]);
    if (!server) chats.noteDm({ person: author.id, channel, readTo: id });
  }

  async #interaction(ref: InteractionRef, data: unknown): Promise<void> {
    const { chats, interactions, host } = this.deps;
    const interaction = this.#read(interactionSchema, data);
    const user = interaction?.member?.user ?? interaction?.user;
    if (!interaction || !user || interaction.channel.type === CHANNEL.groupDirect) return;
    const { channel } = interaction;
    const direct = channel.type === CHANNEL.direct;
    if (direct) this.#noteNewDm(user.id, channel.id, ref.id);
    const event = eventOf(interaction, user, direct ? directAddress(user.id) : chats.noteServerChannel(channel));
    await host.receive([event]);
    // The core acknowledges presses only.
    if (event.kind === 'message') void interactions.answer(ref.id, event.text);
  }

  /** A new private chat is read from just before the event that shows it. */
  #noteNewDm(person: string, channel: string, eventId: string): void {
    const { chats } = this.deps;
    if (chats.dms().some((dm) => dm.channel === channel)) return;
    chats.noteDm({ person, channel, readTo: String(BigInt(eventId) - 1n) });
  }

  async #catchUp(session: Session): Promise<void> {
    const { chats, sessions } = this.deps;
    // The oldest first, since reading a chat moves it to the front.
    for (const dm of chats.dms().reverse()) await this.#readMissed(dm, session).catch(ignoreUnlessTemporary);
    sessions.update({ behind: false });
  }

  async #readMissed(dm: Dm, session: Session): Promise<void> {
    const { api, chats } = this.deps;
    const query = new URLSearchParams({ after: dm.readTo, limit: String(PAGE) });
    const page = await api.request(z.array(identified.loose()), 'get', `/channels/${dm.channel}/messages`, { query });
    page.sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
    for (const message of page) await this.#message(message, session);
    const read = { ...dm, readTo: page.at(-1)?.id ?? dm.readTo };
    chats.noteDm(read);
    if (page.length === PAGE) await this.#readMissed(read, session);
  }

  #read<Payload>(schema: z.ZodType<Payload>, data: unknown): Payload | undefined {
    const { data: payload, error } = schema.safeParse(data);
    if (error) this.deps.host.log.warn({ at: error.issues[0]?.path.join('.') }, 'skipped a malformed event');
    return payload;
  }
}

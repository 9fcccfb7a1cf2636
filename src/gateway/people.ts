// Who is admitted. An empty list admits nobody.
import type { Address, InboundEvent } from '../channels/contract.ts';
import { channelEntries, isLocalChannel } from '../channels/list.ts';
import { type Config, channelsOf } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import type { Text } from '../i18n/text.ts';
import type { Chats, Person } from '../outbox/chats.ts';
import type { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';

export function personId({ address, sender }: InboundEvent): string {
  return `${address.channel}:${sender.id}`;
}

export function tellOwners({ people, outbox }: { people: People; outbox: Outbox }, text: Text): void {
  for (const chat of people.ownersChats()) outbox.send(chat, { text });
}

export class People {
  constructor(
    private readonly db: Database,
    private readonly config: () => Config,
    private readonly chats: Chats,
  ) {}

  /** Returns undefined for a stranger. */
  identify(event: InboundEvent): Person | undefined {
    const { address, sender, direct } = event;
    const id = personId(event);
    const owner = this.#isOwner(id);
    const guests = channelsOf(this.config())[address.channel]?.guests ?? [];
    const admitted = owner || guests.includes(sender.id) || (!direct && guests.includes(address.chat));
    return admitted ? { id, name: clipped(sender.name.trim() || sender.id, 60), owner } : undefined;
  }

  /** The ids of the owners in chat apps. */
  owners(): string[] {
    const listed = Object.entries(channelsOf(this.config())).flatMap(([channel, settings]) =>
      (settings?.allowFrom ?? []).map((id) => `${channel}:${id}`),
    );
    return [...new Set([...listed, ...this.paired().map(({ id }) => id)])];
  }

  paired(): { id: string; name: string }[] {
    return this.db.all('SELECT person AS id, name FROM paired_owners ORDER BY paired_at');
  }

  pair(id: string, name: string): void {
    this.db.run(
      'INSERT OR REPLACE INTO paired_owners (person, name, paired_at) VALUES (?, ?, ?)',
      id,
      name,
      Date.now(),
    );
  }

  unpair(id: string): boolean {
    return this.db.run('DELETE FROM paired_owners WHERE person = ?', id).changes > 0;
  }

  /** Whether an owner has spoken in this chat. */
  hasOwner(chat: Address): boolean {
    const seen = this.chats.ownerSeenIn(chat);
    return seen !== undefined && this.#isOwner(seen);
  }

  /** `near` itself if an owner has spoken there; else an owner's private chat, in the same app if possible. */
  chatWithOwner(near: Address): Address {
    if (this.hasOwner(near)) return near;
    const chats = this.ownersChats();
    return chats.find(({ channel }) => channel === near.channel) ?? chats[0] ?? near;
  }

  /** A private chat for each owner, the most recently used first. The terminal and the console count only if there is no other. */
  ownersChats(): Address[] {
    const channels = channelEntries(this.config());
    const known = this.chats
      .privateChats()
      .filter(({ owner, address }) => this.#isOwner(owner) && channels.has(address.channel));
    const silent = this.owners().flatMap((id) => {
      const [channel = '', chat = ''] = id.split(/:(.*)/s);
      return channels.get(channel)?.chatIsPerson && !known.some(({ owner }) => owner === id) ? [{ channel, chat }] : [];
    });
    const all = [...known.map(({ address }) => address), ...silent];
    const inApps = all.filter(({ channel }) => !isLocalChannel(channel));
    return inApps.length > 0 ? inApps : all;
  }

  #isOwner(id: string): boolean {
    const [channel = '', person = ''] = id.split(/:(.*)/s);
    if (isLocalChannel(channel) || channelsOf(this.config())[channel]?.allowFrom.includes(person)) return true;
    return !!this.db.get('SELECT 1 FROM paired_owners WHERE person = ?', id);
  }
}

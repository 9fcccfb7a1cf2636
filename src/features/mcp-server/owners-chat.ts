import type { Address } from '../../channels/contract.ts';
import type { Core } from '../../gateway/core.ts';

/** Where to send an external client's cards and messages: an owner's private chat, on a connected channel if possible. */
export function ownersChat({ people, channels }: Pick<Core, 'people' | 'channels'>): Address | undefined {
  const [chats, health] = [people.ownersChats(), channels.health()];
  return chats.find(({ channel }) => health.get(channel)?.state === 'up') ?? chats[0];
}

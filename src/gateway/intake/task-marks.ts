// What a chat shows of a task beside its messages: a reaction while the task lasts, and its title on the thread.
import type { TurnReport } from '../../agent/events.ts';
import type { Address, InboundMessage } from '../../channels/contract.ts';
import { textOf } from '../../i18n/problem.ts';
import { pack } from '../../outbox/address.ts';
import type { Core } from '../core.ts';

const keyOf = (address: Address): string => `heard:${pack(address)}`;

export function markHeard(
  { channels, outbox }: Pick<Core, 'channels' | 'outbox'>,
  { id, address }: InboundMessage,
): void {
  if (!channels.get(address.channel)?.reactions) return;
  outbox.send(address, { text: '', tone: 'progress', incidental: true, reactTo: id }, { key: keyOf(address) });
}

/** Runs in the transaction that ends or pauses a task. */
export function markEnd(
  deps: Pick<Core, 'db' | 'outbox' | 'channels' | 'sessions' | 'chatSessions' | 'log'>,
  { sessionId, address, unattended }: TurnReport,
): void {
  const { db, outbox, channels, sessions, chatSessions, log } = deps;
  if (unattended) return;
  for (const chat of [address, ...chatSessions.chatsOf(sessionId)]) outbox.retract(keyOf(chat));
  const title = address.thread && chatSessions.currentAt(address)?.id === sessionId && sessions.byId(sessionId).title;
  if (!title) return;
  db.afterCommit(() => {
    channels
      .get(address.channel)
      ?.nameThread?.(address, title)
      .catch((error: unknown) => log.debug({ address }, `the thread was not named: ${textOf(error).en}`));
  });
}

// Serves one live check at a time, and hands it the events that it waits for. Every other event goes its usual way.
import type { InboundEvent, InboundMessage, Received } from '../../channels/contract.ts';
import { type Peer, serveSocket } from '../../system/socket.ts';
import type { Core } from '../core.ts';
import type { Conversation } from './conversation.ts';
import { type Request, request, SOCKET, type Update } from './protocol.ts';

/** It is still stored, so that the platform's repeat of it is dropped, but nothing acts on it. */
function spent({ id, address, direct, sender }: InboundEvent): InboundMessage {
  const empty = { text: '', attachments: [], addressed: false, moment: { time: Date.now() } };
  return { kind: 'message', id, address, direct, sender, ...empty };
}

export class LiveChecks {
  #isBusy = false;
  #conversation: Conversation | undefined;

  constructor(private readonly deps: Pick<Core, 'home' | 'store' | 'channels' | 'people' | 'log'>) {}

  intercept(events: Received[]): Received[] {
    return events.map((event) =>
      event.kind !== 'amendment' && this.#conversation?.take(event) ? spent(event) : event,
    );
  }

  serve(): Promise<{ close(): void }> {
    return serveSocket(this.deps.home, SOCKET, request, async (peer: Peer<Request, Update>) => {
      const left = new AbortController();
      let isOwn = false;
      for await (const asked of peer.messages) {
        if (asked.op === 'skip') {
          if (isOwn) this.#conversation?.skip();
        } else if (this.#isBusy) peer.send({ kind: 'busy' });
        else {
          isOwn = true;
          void this.#run(asked, peer, left.signal);
        }
      }
      left.abort();
    });
  }

  async #run(
    { channel, language }: Extract<Request, { op: 'start' }>,
    peer: Peer<Request, Update>,
    signal: AbortSignal,
  ): Promise<void> {
    this.#isBusy = true;
    try {
      const [{ Conversation }, { LiveCheck }] = await Promise.all([import('./conversation.ts'), import('./check.ts')]);
      this.deps.store.refresh();
      this.#conversation = new Conversation(this.deps, channel, signal);
      await new LiveCheck(this.#conversation, language, peer.send).run();
      peer.send({ kind: 'end' });
    } catch (error) {
      if (!signal.aborted) this.deps.log.error({ err: error }, 'the live check failed');
    } finally {
      [this.#isBusy, this.#conversation] = [false, undefined];
      peer.close();
    }
  }
}

// A client sends each message once. One that waits for a look-up is kept here meanwhile, so that a crash does not lose it.
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';
import { type Message, message } from './payloads.ts';

const KEY = 'pending';

export class Pending {
  #messages: Set<Message> | undefined;

  constructor(private readonly host: Pick<ChannelHost, 'state' | 'log'>) {}

  /** What the last run left. Only the first call returns any. */
  recover(): Message[] {
    if (this.#messages) return [];
    this.#messages = new Set(message.array().safeParse(parseJson(this.host.state.get(KEY) ?? '[]')).data);
    return [...this.#messages];
  }

  add(each: Message): void {
    this.#messages?.add(each);
    this.#save();
  }

  remove(each: Message): void {
    if (this.#messages?.delete(each)) this.#save();
  }

  /** A failure to save must not lose the message itself. */
  #save(): void {
    try {
      this.host.state.set(KEY, JSON.stringify([...(this.#messages ?? [])]));
    } catch (error) {
      this.host.log.warn({ err: error }, 'messages that wait for a look-up could not be saved');
    }
  }
}

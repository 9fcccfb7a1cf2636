// "Typing…" costs no send, so on WeChat it is most of the progress that a person sees.
import { z } from 'zod';
import { Token } from '../../kit/token.ts';
import type { Api } from './api.ts';
import type { SendQuota } from './send-quota.ts';

const TICKET_MS = 10 * 60_000;
const SHOWN_MS = 5000;
const STATUS = { on: 1, off: 2 } as const;

const settings = z.object({ typing_ticket: z.string().min(1) });

export class Typing {
  readonly #people = new Map<string, { ticket: Token; ending?: NodeJS.Timeout }>();

  constructor(
    private readonly api: Api,
    private readonly quota: SendQuota,
  ) {}

  async show(person: string): Promise<void> {
    // It would promise a reply that cannot be sent.
    if (this.api.signedOut || this.quota.sendsLeft(person) === 0) return;
    const chat = this.#people.get(person) ?? { ticket: new Token(() => this.#fetchTicket(person)) };
    this.#people.set(person, chat);
    clearTimeout(chat.ending);
    await this.#set(person, chat.ticket, STATUS.on);
    chat.ending = setTimeout(() => this.#set(person, chat.ticket, STATUS.off).catch(() => {}), SHOWN_MS).unref();
  }

  async #fetchTicket(person: string): Promise<{ token: string; goodForMs: number }> {
    const fields = { ilink_user_id: person, context_token: this.quota.contextToken(person) };
    return { token: (await this.api.call('getconfig', fields, settings)).typing_ticket, goodForMs: TICKET_MS };
  }

  async #set(person: string, ticket: Token, status: number): Promise<void> {
    try {
      await this.api.call(
        'sendtyping',
        { ilink_user_id: person, typing_ticket: await ticket.get(), status },
        z.unknown(),
      );
    } catch (error) {
      ticket.forget();
      throw error;
    }
  }
}

// Every press and slash command is answered once within Discord's three seconds, whatever the core is doing.
import type { Logger } from 'pino';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { Api } from './api.ts';
import { FLAG, NO_PINGS } from './outbound.ts';
import { type Call, INTERACTION } from './payloads.ts';
import { escaped } from './render.ts';

/** Half of the time is left for the way there and back. */
const ANSWER_WITHIN_MS = 1500;
const KEPT_MS = 60_000;
const LONGEST_TOAST = 600;
const CALLBACK = { reply: 4, nothingToShow: 6 };

interface Open {
  call: Call;
  timer: NodeJS.Timeout;
  /** Set once it has had to be answered without the core. */
  stalled?: Promise<boolean>;
}

function forTheSenderAlone(text: string): object {
  const content = escaped(clipped(text, LONGEST_TOAST)).toWellFormed();
  return { content, flags: FLAG.ephemeral | FLAG.noPreviews, allowed_mentions: NO_PINGS };
}

export class Interactions {
  /** Their tokens can write as the bot, so they stay in memory. */
  readonly #open = new Map<string, Open>();

  constructor(
    private readonly api: Api,
    private readonly log: Logger,
  ) {}

  expect(call: Call): void {
    if (this.#open.has(call.id)) return;
    const open: Open = { call, timer: setTimeout(() => this.#stall(open), ANSWER_WITHIN_MS).unref() };
    this.#open.set(call.id, open);
  }

  /** Resolves to whether Discord took the answer. Only the sender sees `toast`. */
  async answer(id: string, toast: string | undefined): Promise<boolean> {
    const open = this.#open.get(id);
    if (!open) return false;
    const { call, timer, stalled } = open;
    this.#open.delete(id);
    clearTimeout(timer);
    if (!stalled) return this.#callBack(call, toast);
    if (!(await stalled)) return false;
    return !toast || this.#post(`/webhooks/${call.application_id}/${call.token}`, forTheSenderAlone(toast));
  }

  #stall(open: Open): void {
    const { call } = open;
    // A command cannot be answered with nothing.
    open.stalled = this.#callBack(call, call.type === INTERACTION.command ? '⏳' : undefined);
    open.timer = setTimeout(() => this.#open.delete(call.id), KEPT_MS).unref();
  }

  #callBack({ id, token }: Call, toast: string | undefined): Promise<boolean> {
    const body = toast ? { type: CALLBACK.reply, data: forTheSenderAlone(toast) } : { type: CALLBACK.nothingToShow };
    return this.#post(`/interactions/${id}/${token}/callback`, body);
  }

  async #post(path: `/${string}`, body: object): Promise<boolean> {
    try {
      await this.api.call('post', path, { body, auth: false });
      return true;
    } catch (error) {
      // Routine for one that is replayed after an outage.
      this.log.info(`an interaction was not answered: ${messageOf(error)}`);
      return false;
    }
  }
}

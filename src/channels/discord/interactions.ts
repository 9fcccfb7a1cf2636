// Every press and slash command is answered once within Discord's three seconds, whatever the core is doing.
import type { Logger } from 'pino';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { Api } from './api.ts';
import { FLAG, NO_PINGS } from './outbound.ts';
import { INTERACTION, type InteractionRef } from './payloads.ts';
import { escaped } from './render.ts';

/** The other half of Discord's three seconds is left for the network. */
const ANSWER_WITHIN_MS = 1500;
const KEPT_MS = 60_000;
const MAX_TOAST_LENGTH = 600;
const CALLBACK = { reply: 4, nothingToShow: 6 };

interface OpenInteraction {
  ref: InteractionRef;
  timer: NodeJS.Timeout;
  /** Set once it has had to be answered without the core. */
  stalled?: Promise<boolean>;
}

function ephemeral(text: string): object {
  const content = escaped(clipped(text, MAX_TOAST_LENGTH)).toWellFormed();
  return { content, flags: FLAG.ephemeral | FLAG.noPreviews, allowed_mentions: NO_PINGS };
}

export class Interactions {
  /** Their tokens can write as the bot, so they stay in memory. */
  readonly #open = new Map<string, OpenInteraction>();

  constructor(
    private readonly api: Api,
    private readonly log: Logger,
  ) {}

  expect(ref: InteractionRef): void {
    if (this.#open.has(ref.id)) return;
    const open: OpenInteraction = { ref, timer: setTimeout(() => this.#stall(open), ANSWER_WITHIN_MS).unref() };
    this.#open.set(ref.id, open);
  }

  /** Resolves to whether Discord took the answer. Only the sender sees `toast`. */
  async answer(id: string, toast: string | undefined): Promise<boolean> {
    const open = this.#open.get(id);
    if (!open) return false;
    const { ref, timer, stalled } = open;
    this.#open.delete(id);
    clearTimeout(timer);
    if (!stalled) return this.#callBack(ref, toast);
    if (!(await stalled)) return false;
    return !toast || this.#post(`/webhooks/${ref.application_id}/${ref.token}`, ephemeral(toast));
  }

  #stall(open: OpenInteraction): void {
    const { ref } = open;
    // A command cannot be answered with nothing.
    open.stalled = this.#callBack(ref, ref.type === INTERACTION.command ? '⏳' : undefined);
    open.timer = setTimeout(() => this.#open.delete(ref.id), KEPT_MS).unref();
  }

  #callBack({ id, token }: InteractionRef, toast: string | undefined): Promise<boolean> {
    const body = toast ? { type: CALLBACK.reply, data: ephemeral(toast) } : { type: CALLBACK.nothingToShow };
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

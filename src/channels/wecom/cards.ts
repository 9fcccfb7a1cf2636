// A template card holds about a hundred characters, so the words go first, as a message, and the card has only the buttons.
import { hash } from 'node:crypto';
import type { Logger } from 'pino';
import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { Button, ChannelHost, InboundPress, PressResponse, TextPart } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import { toPlainText } from '../markdown/plain.ts';
import type { Connection } from './connection.ts';
import { isFinal } from './errors.ts';
import type { Pushes } from './pushes.ts';
import { inert } from './render.ts';

const MAX = { buttons: 6, label: 10, title: 26, description: 30, subtitle: 112 };
const STYLES = { success: 1, danger: 3, other: 2 };
const ANSWER_WITHIN_MS = 5000;
const CARDS_KEPT = 50;

const cardContentSchema = z.object({
  main_title: z.object({ title: z.string(), desc: z.string().optional() }),
  button_list: z.array(z.object({ text: z.string(), style: z.number(), key: z.string() })),
});
type CardContent = z.output<typeof cardContentSchema>;

/** `face` is the card's content. `shown` is a hash of the card's text as the chat last saw it. Both keys are stored. */
const recordSchema = z.object({ face: cardContentSchema, shown: z.string() });

/** Only the first line is shown, so a card never holds part of a command. */
function cardContentOf({ markdown, buttons = [] }: TextPart): CardContent {
  const [headline = ''] = inert(toPlainText(markdown)).trim().split('\n');
  const [first, ...rest] = headline.split(' · ');
  const title = clipped(first || '…', MAX.title);
  const all = [...new Map(buttons.flat().map((button) => [button.command, button])).values()];
  // The last button declines, as Skip does, so it is always kept. The commands of the dropped buttons can still be
  // typed.
  const kept = all.filter((_, index) => index < MAX.buttons - 1 || index === all.length - 1);
  // A card must have a button, so a settled one has one that is no command.
  const shown: Button[] = kept.length > 0 ? kept : [{ label: title, command: 'settled' }];
  return {
    main_title: { title, desc: clipped(rest.join(' · '), MAX.description) || undefined },
    button_list: shown.map(({ label, short = label, command, style }) => ({
      text: inert(label.length > MAX.label ? short : label),
      style: STYLES[style ?? 'other'],
      key: command,
    })),
  };
}

export class Cards {
  readonly #sent: StoredMap<z.output<typeof recordSchema>>;
  /** The presses that can still be answered, by their request. */
  readonly #presses = new Map<string, { cardId?: string; over: Promise<void>; end(): void }>();
  readonly #log: Logger;

  constructor(
    private readonly connection: Connection,
    private readonly pushes: Pushes,
    private readonly say: (chat: string, part: TextPart) => Promise<void>,
    { state, log }: Pick<ChannelHost, 'state' | 'log'>,
  ) {
    this.#sent = new StoredMap(state, 'cards', recordSchema, CARDS_KEPT);
    this.#log = log;
  }

  /** Returns the card's id. */
  async send(chat: string, part: TextPart, key: string): Promise<string> {
    const id = `card_${hash('sha256', `${chat} ${key}`).slice(0, 32)}`;
    const content = cardContentOf(part);
    if (!this.#sent.get(id)) {
      await this.say(chat, part);
      this.#sent.set(id, { face: content, shown: hash('sha256', part.markdown) });
    }
    try {
      await this.pushes.push(chat, { msgtype: 'template_card', template_card: templateOf(id, content) });
    } catch (error) {
      // The text has arrived, with the commands to type. The buttons may have arrived too: WeCom also refuses a
      // repeated id.
      if (!isFinal(error)) throw error;
      this.#log.warn(`a card's buttons were refused: ${error.message}`);
    }
    return id;
  }

  /** A card changes only in answer to a press. An outcome that no press has shown is said in a new message. */
  async revise(chat: string, id: string, part: TextPart): Promise<void> {
    await Promise.all([...this.#presses.values()].filter(({ cardId }) => cardId === id).map(({ over }) => over));
    if (this.#sent.get(id)?.shown === hash('sha256', part.markdown)) return;
    await this.say(chat, part);
    this.#remember(id, part);
  }

  pressed({ ref, messageId }: InboundPress): void {
    let end = (): void => {};
    const over = new Promise<void>((resolve) => {
      end = resolve;
      setTimeout(resolve, ANSWER_WITHIN_MS).unref();
    }).then(() => void this.#presses.delete(ref));
    this.#presses.set(ref, { cardId: messageId, over, end });
  }

  /** Resolves to whether the toast was shown. */
  async answer({ ref, messageId: id, sender }: InboundPress, { shows, toast }: PressResponse): Promise<boolean> {
    const press = this.#presses.get(ref);
    const content = shows ? cardContentOf(shows) : this.#sent.get(id ?? '')?.face;
    const note = toast && toast.length <= MAX.subtitle ? inert(toast) : undefined;
    try {
      if (!press || !id || !content) return false;
      const update = {
        response_type: 'update_template_card',
        template_card: { ...templateOf(id, content), sub_title_text: note },
        // A toast is the same card with a line added, which only the presser sees.
        userids: shows ? undefined : [sender.id],
      };
      await this.connection.request('aibot_respond_update_msg', update, ref);
      if (shows) this.#remember(id, shows);
      return note !== undefined;
    } catch (error) {
      this.#log.warn(`a press was not answered: ${messageOf(error)}`);
      return false;
    } finally {
      press?.end();
    }
  }

  #remember(id: string, part: TextPart): void {
    this.#sent.set(id, { face: cardContentOf(part), shown: hash('sha256', part.markdown) });
  }
}

function templateOf(id: string, content: CardContent): object {
  return { card_type: 'button_interaction', task_id: id, ...content };
}

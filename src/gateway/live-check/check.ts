// The steps of a live check. They fit four sends between two of the owner's messages, which is the smallest send quota.
import { randomInt } from 'node:crypto';
import { type InboundEvent, type Part, type Receipt, SendError, type TextPart } from '../../channels/contract.ts';
import { normalized } from '../../i18n/format.ts';
import { textOf } from '../../i18n/problem.ts';
import { type Language, type Text, t } from '../../i18n/text.ts';
import { piecesOf } from '../../outbox/pieces.ts';
import type { Conversation } from './conversation.ts';
import type { Result, Step, Update } from './protocol.ts';
import { ANSWERED, CHOICES, card, FILE, FINISHED, longest, MARKDOWN, SEND_A_FILE, TEXT } from './samples.ts';

type Outcome = Omit<Result, 'step'>;

const PASSED: Outcome = { outcome: 'passed' };
const UNSUPPORTED: Outcome = { outcome: 'skipped', cause: 'unsupported' };
const UNANSWERED: Outcome = { outcome: 'failed', cause: 'unanswered' };

/** A code that is not a short number or a word could be anything, so it is left out. */
function failedWith(error: unknown): Outcome {
  const code = error instanceof SendError ? String(error.code ?? '') : '';
  const kind = error instanceof SendError ? error.failure : 'other';
  const named = /^(-?\d{1,10}|[a-z_.]{1,60})$/i.test(code) ? `${kind} ${code}` : kind;
  return { outcome: 'failed', cause: 'error', error: named, reason: textOf(error) };
}

function wordsIn(event: InboundEvent): string {
  return event.kind === 'press' ? event.command : normalized(event.text).trim();
}

export class LiveCheck {
  readonly #code = String(randomInt(1000, 10_000));

  constructor(
    private readonly chat: Conversation,
    private readonly language: Language,
    private readonly tell: (update: Update) => void,
  ) {}

  async run(): Promise<void> {
    if (!this.#report('connect', await this.chat.connected().then(() => PASSED, failedWith))) return;
    if (!this.#report('receive', (await this.#hearCode()) ? PASSED : UNANSWERED)) return;
    this.#report('text', await this.#trySend(this.#text(TEXT)));
    const { channel, address } = this.chat;
    const long = longest((markdown) => channel.measure(markdown) <= channel.limits(address).length);
    const sent = {
      markdown: await this.#trySend(this.#text(MARKDOWN)),
      long: await this.#trySend({ kind: 'text', markdown: long }),
    };
    await this.#card(sent);
    await this.#files();
    await this.#trySend(this.#text(FINISHED));
  }

  async #hearCode(): Promise<boolean> {
    const heard = this.chat.next((event) => wordsIn(event) === this.#code);
    this.#ask(
      t(
        `As an owner, send the bot this in a private chat: ${this.#code}`,
        `请用所有者的账号私聊机器人，发送：${this.#code}`,
      ),
    );
    return !!(await heard);
  }

  /** Only the person can tell how the samples look, so the card asks that. */
  async #card(sent: Record<'markdown' | 'long', Outcome>): Promise<void> {
    const { channel, address } = this.chat;
    const commandFor = (choice: number): string => `/check ${this.#code} ${choice}`;
    const choiceIn = (event: InboundEvent): (typeof CHOICES)[number] | undefined =>
      CHOICES.find((_, index) => [commandFor(index + 1), String(index + 1)].includes(wordsIn(event)));
    const [piece] = piecesOf(card(commandFor), this.language, channel, channel.limits(address));
    if (piece?.kind !== 'text') throw new Error('The card is not one message');

    let receipt: Receipt | undefined;
    let answer: InboundEvent | undefined;
    try {
      const shown = await this.#sendAndListen(piece, (event) => !!choiceIn(event));
      receipt = shown.receipt;
      this.#report('card', PASSED);
      this.#ask(
        piece.buttons
          ? t('Press a button on the card. If none works, send 1.', '请点卡片上的按钮。如果点了没反应，请发送 1。')
          : t('Answer the card in the chat.', '请在聊天里答复卡片。'),
      );
      answer = await shown.answer;
      // Some apps' buttons send their command as a message, so only a bare number counts as typed.
      const isTyped = answer && !wordsIn(answer).startsWith('/');
      const pressed: Outcome = isTyped ? { outcome: 'failed', cause: 'typed' } : PASSED;
      this.#report('press', answer ? (piece.buttons ? pressed : UNSUPPORTED) : UNANSWERED);
    } catch (error) {
      this.#report('card', failedWith(error));
    }
    const shows = this.#text(ANSWERED);
    if (answer?.kind === 'press') await channel.acknowledge?.(answer, { shows }).catch(() => false);

    for (const step of ['markdown', 'long'] as const) {
      const looks: Outcome =
        answer && choiceIn(answer)?.wrong.includes(step) ? { outcome: 'failed', cause: 'looksWrong' } : PASSED;
      const seen: Outcome = answer ? looks : { outcome: 'skipped', cause: 'unanswered' };
      this.#report(step, sent[step].outcome === 'passed' ? seen : sent[step]);
    }
    if (!channel.edit) return void this.#report('edit', UNSUPPORTED);
    if (!receipt) return;
    const { messageId } = receipt;
    const edited = this.chat.withRetries(async () => channel.edit?.(address, messageId, shows));
    this.#report('edit', await edited.then(() => PASSED, failedWith));
  }

  async #files(): Promise<void> {
    const { channel, address } = this.chat;
    this.#report('fileOut', channel.limits(address).fileBytes > 0 ? await this.#trySend(FILE) : UNSUPPORTED);
    this.#report('fileIn', channel.download ? await this.#receiveFile().catch(failedWith) : UNSUPPORTED);
  }

  /** The file is only measured. It is not saved. */
  async #receiveFile(): Promise<Outcome> {
    const hasFile = (event: InboundEvent): boolean => event.kind === 'message' && event.attachments.length > 0;
    const { answer } = await this.#sendAndListen(this.#text(SEND_A_FILE), hasFile);
    this.#ask(t('Send the bot any file or photo.', '请随便给机器人发一个文件或一张图片。'));
    const event = await answer;
    const [attachment] = event?.kind === 'message' ? event.attachments : [];
    if (!attachment) return UNANSWERED;
    const file = await this.chat.withRetries(async () => this.chat.channel.download?.(attachment, this.chat.signal));
    const data = Buffer.isBuffer(file) ? file : file?.data;
    const isWhole = attachment.name === FILE.name ? data?.equals(FILE.data) : !!data?.length;
    return isWhole ? PASSED : { outcome: 'failed', cause: 'changed' };
  }

  /** Listens first, since the answer can be here before the receipt. */
  async #sendAndListen(
    part: Part,
    wanted: (event: InboundEvent) => boolean,
  ): Promise<{ receipt: Receipt; answer: Promise<InboundEvent | undefined> }> {
    return this.#againIfHeld(async () => {
      const answer = this.chat.next(wanted);
      try {
        return { receipt: await this.chat.send(part), answer };
      } catch (error) {
        this.chat.skip();
        throw error;
      }
    });
  }

  #trySend(part: Part): Promise<Outcome> {
    const outcomeOf = ({ doubt }: Receipt): Outcome =>
      doubt ? { outcome: 'failed', cause: 'doubtful', reason: doubt } : PASSED;
    return this.#againIfHeld(() => this.chat.send(part)).then(outcomeOf, failedWith);
  }

  /** Some apps take more only after the person has written again. */
  async #againIfHeld<Sent>(send: () => Promise<Sent>): Promise<Sent> {
    try {
      return await send();
    } catch (error) {
      if (error instanceof SendError && error.failure === 'hold' && (await this.#hearCode())) return send();
      throw error;
    }
  }

  #text(text: Text): TextPart {
    return { kind: 'text', markdown: text[this.language] };
  }

  #ask(text: Text): void {
    this.tell({ kind: 'ask', text });
  }

  /** Returns whether it passed. */
  #report(step: Step, outcome: Outcome): boolean {
    this.chat.signal.throwIfAborted();
    this.tell({ kind: 'result', result: { step, ...outcome } });
    return outcome.outcome === 'passed';
  }
}

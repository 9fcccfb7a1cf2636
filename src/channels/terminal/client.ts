// The person's half of `nodgate chat`: the same whether the gateway is another process or this one.
import { type Language, type Text, t } from '../../i18n/text.ts';
import { connectSocket, type Peer } from '../../system/socket.ts';
import { type FromClient, type FromGateway, fromGateway, MAX_MESSAGE_LENGTH, SOCKET } from './protocol.ts';
import { escapeControls, rendered, styled } from './render.ts';
import {
  columnsOf,
  type Input,
  type Listener,
  lineScreen,
  type Output,
  PROMPT,
  PromptScreen,
  type Screen,
} from './screen.ts';

/** A typing indicator lasts about five seconds. A message ends it, though another may follow at once. */
const WORKING_MS = 6000;
const QUIET_MS = 1000;

interface ChatOptions {
  home: string;
  language: Language;
  input: Input;
  output: Output;
}

type Gateway = Peer<FromGateway, FromClient>;

class Chat {
  readonly #screen: Screen;
  readonly #colour: boolean;
  readonly #progress = new Map<string, string>();
  #timer: NodeJS.Timeout | undefined;
  #working = false;
  #inputEnded = false;
  #interrupted = false;
  #left = false;

  constructor(
    private readonly gateway: Gateway,
    private readonly options: ChatOptions,
  ) {
    const { input, output, language } = options;
    const capable = !!output.isTTY && process.env.TERM !== 'dumb';
    this.#colour = capable && !process.env.NO_COLOR;
    const listener: Listener = {
      line: (text) => this.#say(text),
      interrupt: () => this.#interrupt(),
      end: () => this.#endInput(),
    };
    output.on('error', () => this.#leave());
    this.#screen =
      capable && input.isTTY
        ? new PromptScreen(input, output, { language, colour: this.#colour }, listener)
        : lineScreen(input, output, listener);
  }

  async run(): Promise<'left' | 'gateway-gone'> {
    // Not awaited one by one: a reader that is slow must not keep the person from leaving.
    for await (const message of this.gateway.messages) if (!this.#left) void this.#take(message);
    const outcome = this.#left ? 'left' : 'gateway-gone';
    this.#leave();
    this.#screen.close();
    return outcome;
  }

  async #take(message: FromGateway): Promise<void> {
    if (message.type === 'typing') this.#noteActivity(true);
    else if (message.type === 'said') this.#printFaint(PROMPT + escapeControls(message.text));
    else if (message.type === 'remove') {
      this.#progress.delete(message.id);
      this.#drawLive();
    } else if ((await this.#show(message)) && message.type === 'show') {
      this.gateway.send({ type: 'shown', id: message.id });
    }
  }

  async #show({ type, id, markdown, progress }: Extract<FromGateway, { markdown: string }>): Promise<boolean> {
    if (progress || this.#progress.has(id)) {
      this.#progress.set(id, markdown);
      this.#noteActivity(type === 'show' || this.#working);
      return true;
    }
    const text = rendered(markdown, columnsOf(this.options.output), this.#colour && type === 'show');
    this.#noteActivity(type === 'edit' && this.#working);
    if (type === 'show') return this.#screen.print(text);
    // What has scrolled by cannot be changed, and the first line of a card tells its outcome.
    this.#printFaint(text.split('\n', 1)[0] ?? '');
    return true;
  }

  #say(line: string): void {
    const text = line.trim();
    this.#progress.clear();
    this.#interrupted = false;
    if (!text || this.#left || this.#inputEnded) return;
    if (/^[/／](exit|quit)$/i.test(text)) this.#endInput();
    else if (text.length > MAX_MESSAGE_LENGTH) {
      this.#note(
        t(
          'That is too long to send. Save it as a file and give its path.',
          '内容太长，无法发送。请存成文件后发送路径。',
        ),
      );
    } else {
      this.gateway.send({ type: 'say', text, language: this.options.language });
      this.#noteActivity(true);
    }
  }

  #interrupt(): void {
    if (this.#interrupted) {
      this.#leave();
      return;
    }
    this.#say('/stop');
    this.#interrupted = true;
    this.#note(t('Press Ctrl-C again to leave.', '再按一次 Ctrl-C 退出。'));
  }

  /**
   * On a terminal, the chat ends at once. Piped input ends before the answer begins, so the chat waits until output
   * stops.
   */
  #endInput(): void {
    this.#inputEnded = true;
    if (this.options.input.isTTY) this.#leave();
    else if (!this.#left) this.#noteActivity(this.#working);
  }

  #noteActivity(working: boolean): void {
    this.#working = working;
    this.#drawLive();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => {
        this.#working = false;
        this.#drawLive();
        if (this.#inputEnded) this.#leave();
      },
      working ? WORKING_MS : QUIET_MS,
    );
  }

  #drawLive(): void {
    this.#screen.live(this.#progress.size === 0 && this.#working ? ['…'] : [...this.#progress.values()]);
  }

  #note(text: Text): void {
    this.#printFaint(text[this.options.language]);
  }

  #printFaint(text: string): void {
    void this.#screen.print(this.#colour ? styled('faint', text) : text);
  }

  #leave(): void {
    this.#left = true;
    clearTimeout(this.#timer);
    this.gateway.close();
  }
}

/** Chats until the person leaves or the gateway stops. Nothing is read or written when there is no gateway. */
export async function runTerminalChat(options: ChatOptions): Promise<'left' | 'no-gateway' | 'gateway-gone'> {
  const gateway: Gateway | undefined = await connectSocket(options.home, SOCKET, fromGateway);
  return gateway ? new Chat(gateway, options).run() : 'no-gateway';
}

// One streamed request, for every API. A harmless variation in the stream is accepted. A reply that may have lost
// content is an error, and never a shorter reply.
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { parseJson } from '../../system/json.ts';
import { type Listener, ModelError, type ModelReply, type Usage } from './contract.ts';
import { errorIn } from './error-body.ts';
import { brokeOff, type ErrorPatterns, notAStream, stalled, tookTooLong } from './errors.ts';

/** Multiples of `stallSeconds`, so by default half an hour of nothing but pings, and two hours in all. */
const PINGS_ONLY_STALLS = 20;
const WHOLE_REPLY_STALLS = 80;
/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long a server has to end its response after the last event. The connection can then be used again. */
const LINGER_MS = 1000;
const MAX_EVENT_LENGTH = 32_000_000;

/** Builds a reply from one API's events. Its methods throw a `ModelError` for what they cannot read. */
export interface ReplyReader {
  /** Whether the last event has come. */
  readonly isDone: boolean;
  /** Grows with each piece of content, and not with a ping. */
  readonly received: number;
  /** The silence to allow now, as a multiple of `stallSeconds`. Some models think without sending anything. */
  readonly patience: number;
  add(event: unknown): void;
  /** For a server that sends one JSON reply in place of a stream. Returns whether `body` is one. */
  addWhole(body: unknown): boolean;
  /** For `data: [DONE]`. */
  markDone(): void;
  /** Nothing unless the model has finished. */
  reply(): ModelReply | undefined;
  /** Why there is no reply, when the stream ended without an error. */
  whyUnfinished(): ModelError;
  /** What has been used so far. Nothing if the model never began. */
  spent(): Usage | undefined;
}

export interface Exchange {
  /** Resolves to a response with a good status, or rejects with a `ModelError`. */
  send(signal: AbortSignal): Promise<Response>;
  reader: ReplyReader;
  stallSeconds: number;
  errors?: ErrorPatterns;
}

export async function streamReply(exchange: Exchange, listener: Listener, signal: AbortSignal): Promise<ModelReply> {
  signal.throwIfAborted();
  const { reader } = exchange;
  const attempt = new AbortController();
  const stop = (): void => attempt.abort();
  const watchdog = new Watchdog(exchange, attempt);
  signal.addEventListener('abort', stop);
  let failure: ModelError | undefined;
  let reply: ModelReply | undefined;
  try {
    await read(await exchange.send(attempt.signal), exchange, () => watchdog.heard());
  } catch (error) {
    failure = attempt.signal.reason instanceof ModelError ? attempt.signal.reason : modelErrorOf(error);
    attempt.abort();
  } finally {
    watchdog.stop();
    signal.removeEventListener('abort', stop);
  }
  try {
    // If the connection fails after the model has finished, only the usage count is lost.
    if (!signal.aborted && failure?.failure !== 'unreadable') reply = reader.reply();
  } catch (error) {
    failure ??= modelErrorOf(error);
  }
  if (reply) return reply;
  const spent = reader.spent();
  if (spent) listener.onWasted(spent);
  signal.throwIfAborted();
  throw failure ?? reader.whyUnfinished();
}

function modelErrorOf(error: unknown): ModelError {
  return error instanceof ModelError ? error : brokeOff(error);
}

async function read(response: Response, exchange: Exchange, onBytes: () => void): Promise<void> {
  const { reader, errors } = exchange;
  const body = response.body?.getReader();
  const decoder = new TextDecoder();
  /** The whole body, until an event shows that it is a stream. Servers are careless with the content type. */
  let plain: string | undefined = '';
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent(event) {
      plain = undefined;
      if (!reader.isDone) addEvent(event, exchange);
    },
  });
  while (body && !reader.isDone) {
    const { value, done } = await body.read();
    if (done) break;
    const text = decoder.decode(value, { stream: true });
    if (plain !== undefined && plain.length < MAX_EVENT_LENGTH) plain += text;
    parser.feed(text);
    onBytes();
  }
  if (body && reader.isDone) return void drain(body);
  // The last event may lack its blank line.
  parser.feed('\n\n');
  if (plain === undefined) return;
  const whole = parseJson(plain);
  const error = errorIn(whole, errors);
  if (error) throw error;
  const type = response.headers.get('content-type') ?? '';
  if (!reader.addWhole(whole) && /html|json/.test(type)) throw notAStream(type);
}

function addEvent({ event, data }: EventSourceMessage, { reader, errors }: Exchange): void {
  const text = data.trim();
  if (!text || event === 'ping') return;
  if (text === '[DONE]') {
    reader.markDone();
    return;
  }
  const parsed = parseJson(text);
  if (parsed === undefined && event !== 'error') throw brokeOff(new Error('an event is not JSON'));
  const error = errorIn(parsed, errors) ?? (event === 'error' ? errorIn({ error: text }, errors) : undefined);
  if (error) throw error;
  reader.add(parsed);
}

async function drain(body: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  const timer = setTimeout(() => body.cancel().catch(() => {}), LINGER_MS).unref();
  try {
    while (!(await body.read()).done);
  } catch {
    // The reply is whole already.
  } finally {
    clearTimeout(timer);
  }
}

/** Aborts a request that is silent, sends only pings, or never ends. */
class Watchdog {
  #silence: NodeJS.Timeout;
  readonly #pingsOnly: NodeJS.Timeout;
  readonly #whole: NodeJS.Timeout;
  #received = 0;

  constructor(
    private readonly exchange: Exchange,
    private readonly attempt: AbortController,
  ) {
    this.#silence = this.#after(exchange.reader.patience, stalled);
    this.#pingsOnly = this.#after(PINGS_ONLY_STALLS, tookTooLong);
    this.#whole = this.#after(WHOLE_REPLY_STALLS, tookTooLong);
  }

  /** Call after any bytes. */
  heard(): void {
    const { patience, received } = this.exchange.reader;
    clearTimeout(this.#silence);
    this.#silence = this.#after(patience, stalled);
    if (received > this.#received) this.#pingsOnly.refresh();
    this.#received = received;
  }

  stop(): void {
    for (const timer of [this.#silence, this.#pingsOnly, this.#whole]) clearTimeout(timer);
  }

  #after(stalls: number, error: () => ModelError): NodeJS.Timeout {
    const ms = Math.min(MAX_TIMER_MS, stalls * this.exchange.stallSeconds * 1000);
    return setTimeout(() => this.attempt.abort(error()), ms);
  }
}

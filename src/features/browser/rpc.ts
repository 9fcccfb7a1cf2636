// Calls in both directions between the gateway and the process that holds Playwright, as lines of JSON.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../i18n/problem.ts';

type Methods<Side> = Record<keyof Side, (argument: never) => unknown>;

type Message = { id: number } & ({ method: string; argument: unknown } | { value?: unknown; error?: string });

export class RpcChannel<Remote extends Methods<Remote>> {
  readonly #pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #lastId = 0;
  #failure: Error | undefined;

  /** `local` has the methods that the other process may call. */
  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly local: object,
  ) {
    createInterface({ input })
      .on('error', () => {})
      .on('line', (line) => void this.#receive(line));
  }

  call<Name extends keyof Remote>(
    method: Name,
    argument: Parameters<Remote[Name]>[0],
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      const id = ++this.#lastId;
      this.#pending.set(id, { resolve, reject });
      this.#send({ id, method: String(method), argument });
    });
  }

  /** Rejects every pending call, and every later one. */
  fail(error: Error): void {
    this.#failure = error;
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }

  #send(message: Message): void {
    this.output.write(`${JSON.stringify(message)}\n`);
  }

  async #receive(line: string): Promise<void> {
    const message = parseMessage(line);
    if (!message) return;
    const { id } = message;
    if ('method' in message) {
      try {
        this.#send({ id, value: await Reflect.get(this.local, message.method)(message.argument) });
      } catch (error) {
        this.#send({ id, error: messageOf(error) });
      }
      return;
    }
    if (message.error === undefined) this.#pending.get(id)?.resolve(message.value);
    else this.#pending.get(id)?.reject(new Error(message.error));
    this.#pending.delete(id);
  }
}

/** A process that is killed can leave half a line. */
function parseMessage(line: string): Message | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

// Calls in both directions between the gateway and the process that holds Playwright, as lines of JSON.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../i18n/problem.ts';

type Methods<Side> = Record<keyof Side, (argument: never) => unknown>;

type Message = { id: number } & ({ method: string; argument: unknown } | { value?: unknown; error?: string });

export class Link<Far extends Methods<Far>> {
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #calls = 0;
  #broken: Error | undefined;

  /** `near` has the methods that the far side may call. */
  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly near: object,
  ) {
    createInterface({ input })
      .on('error', () => {})
      .on('line', (line) => void this.#receive(line));
  }

  call<Name extends keyof Far>(
    method: Name,
    argument: Parameters<Far[Name]>[0],
  ): Promise<Awaited<ReturnType<Far[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#broken) throw this.#broken;
      const id = ++this.#calls;
      this.#waiting.set(id, { resolve, reject });
      this.#send({ id, method: String(method), argument });
    });
  }

  /** Fails every call, from now on too. */
  break(error: Error): void {
    this.#broken = error;
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }

  #send(message: Message): void {
    this.output.write(`${JSON.stringify(message)}\n`);
  }

  async #receive(line: string): Promise<void> {
    const message = parsed(line);
    if (!message) return;
    const { id } = message;
    if ('method' in message) {
      try {
        this.#send({ id, value: await Reflect.get(this.near, message.method)(message.argument) });
      } catch (error) {
        this.#send({ id, error: messageOf(error) });
      }
      return;
    }
    if (message.error === undefined) this.#waiting.get(id)?.resolve(message.value);
    else this.#waiting.get(id)?.reject(new Error(message.error));
    this.#waiting.delete(id);
  }
}

/** A process that is killed can leave half a line. */
function parsed(line: string): Message | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

// A request that is under way for a task. It keeps its own timeout, because the SDK's cannot be paused.
import type { CallContext } from '../../tools/contract.ts';

export class RunningCall {
  /** For the model: what became of a question that the server asked the person. */
  note: string | undefined;
  hasTimedOut = false;
  /** How many questions the server has asked. */
  questions = 0;
  /** Resolves when it has ended in any way. */
  readonly ended: Promise<void>;
  // The SDK never removes its abort listener, and would cancel a call that ended long ago. So each has its own signal.
  readonly #cancel = new AbortController();
  #resolveEnded = (): void => {};
  #timer: NodeJS.Timeout | undefined;
  #pauses = 0;

  constructor(
    readonly context: CallContext,
    private readonly stop: AbortSignal,
    private readonly timeoutMs: number,
  ) {
    this.ended = new Promise((resolve) => {
      this.#resolveEnded = resolve;
    });
    stop.addEventListener('abort', this.#onStop);
    if (stop.aborted) this.#onStop();
    this.progressed();
  }

  /** Aborts on a stop or a timeout. */
  get signal(): AbortSignal {
    return this.#cancel.signal;
  }

  progressed(): void {
    clearTimeout(this.#timer);
    if (this.#pauses > 0) return;
    this.#timer = setTimeout(() => {
      this.hasTimedOut = true;
      this.#cancel.abort('It timed out.');
    }, this.timeoutMs);
  }

  /** Holds the timeout while a person thinks. Returns the way to start it afresh. */
  pause(): () => void {
    this.#pauses++;
    this.progressed();
    return () => {
      this.#pauses--;
      this.progressed();
    };
  }

  end(): void {
    this.pause();
    this.stop.removeEventListener('abort', this.#onStop);
    this.#resolveEnded();
  }

  readonly #onStop = (): void => this.#cancel.abort('The user stopped it.');
}

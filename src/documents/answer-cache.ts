import { MAX_FILE_BYTES } from './limits.ts';
import type { Answer } from './run-job.ts';

const KEEP_MS = 5 * 60_000;

/** Keeps what was read lately, so that the pages of a file cost one parse, whether they are asked for together or in turn. */
export class AnswerCache {
  /** The least recently used is first. */
  readonly #kept = new Map<string, { answer: Answer; bytes: number; timer: NodeJS.Timeout }>();
  readonly #running = new Map<string, { answer: Promise<Answer>; signal: AbortSignal }>();

  async get(key: string, signal: AbortSignal, make: () => Promise<Answer>): Promise<Answer> {
    for (let other = this.#running.get(key); other; other = this.#running.get(key)) {
      try {
        return await untilAborted(other.answer, signal);
      } catch (error) {
        // If only the other caller was stopped, this one takes over.
        if (signal.aborted || !other.signal.aborted) throw error;
      }
    }
    const kept = this.#kept.get(key);
    if (kept) return this.#keep(key, kept.answer);
    const answer = make()
      .then((made) => this.#keep(key, made))
      .finally(() => this.#running.delete(key));
    this.#running.set(key, { answer, signal });
    return answer;
  }

  #keep(key: string, answer: Answer): Answer {
    this.#drop(key);
    const bytes = answer.bodies.reduce((sum, { length }) => sum + length, 0);
    this.#kept.set(key, { answer, bytes, timer: setTimeout(() => this.#drop(key), KEEP_MS).unref() });
    let total = 0;
    for (const [each, entry] of [...this.#kept].reverse()) {
      total += entry.bytes;
      if (total > MAX_FILE_BYTES) this.#drop(each);
    }
    return answer;
  }

  #drop(key: string): void {
    clearTimeout(this.#kept.get(key)?.timer);
    this.#kept.delete(key);
  }
}

function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

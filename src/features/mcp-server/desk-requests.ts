// The hook's requests that are open at the desk too. Claude Code shows its own prompt beside the card, and a Yes there does
// not end the waiting hook. Only what the session does next shows that a request has been answered.
import { isDeepStrictEqual } from 'node:util';

export interface DeskRequest {
  /** Its session, or one subagent of it. */
  asker: string;
  tool: string;
  input: unknown;
  /** It only reads, so it can be open beside others that do. */
  isParallel: boolean;
}

interface Open extends DeskRequest {
  answered: AbortController;
}

/** Only these are remembered, to tell if one ran after all. */
const MAX_DENIED = 20;

function isSame(a: DeskRequest, b: DeskRequest): boolean {
  return a.asker === b.asker && a.tool === b.tool && isDeepStrictEqual(a.input, b.input);
}

export class DeskRequests {
  readonly #open = new Set<Open>();
  #denied: DeskRequest[] = [];

  /** Runs `ask` with a signal that aborts once the request has been answered at the desk. */
  async during<Result>(request: DeskRequest, ask: (answered: AbortSignal) => Promise<Result>): Promise<Result> {
    const open = { ...request, answered: new AbortController() };
    this.#open.add(open);
    return ask(open.answered.signal).finally(() => this.#open.delete(open));
  }

  /** The asker has gone on to this request, so those before it are over. */
  movedOn(request: DeskRequest): void {
    this.#denied = this.#denied.filter(({ asker }) => asker !== request.asker);
    this.#end((each) => each.asker === request.asker && !(each.isParallel && request.isParallel));
  }

  denied(request: DeskRequest): void {
    this.#denied = [...this.#denied, request].slice(-MAX_DENIED);
  }

  /** Returns whether it had been denied on its card, too late. */
  ran(request: DeskRequest): boolean {
    const wasDenied = this.#denied.some((each) => isSame(each, request));
    this.movedOn(request);
    this.#end((each) => isSame(each, request));
    return wasDenied;
  }

  finished(asker: string): void {
    this.#end((each) => each.asker === asker);
  }

  #end(isOver: (request: DeskRequest) => boolean): void {
    // Newest first. Otherwise voiding each card would show the next one in the queue.
    for (const { answered } of [...this.#open].filter(isOver).reverse()) answered.abort();
  }
}

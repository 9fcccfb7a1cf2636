// Actions share the socket with events, and are answered in any order. Each is found again by its echo.

import type { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { SendError } from '../contract.ts';
import { TimedOut } from '../kit/errors.ts';
import type { Link } from '../kit/link.ts';
import { NOT_CONNECTED, ONEBOT, Refusal } from './errors.ts';
import type { Answer } from './payloads.ts';

export const DEADLINE_MS = {
  /** For what the client knows without asking QQ. */
  lookUp: 5000,
  /** Longer than the client waits for QQ, so that its result arrives first and a slow send is not repeated. */
  send: 60_000,
  transfer: 300_000,
};

/** Runs an action and returns its data in `shape`. Rejects with a `SendError`. */
export type Call = <Data>(action: string, params: object, shape: z.ZodType<Data>, deadlineMs: number) => Promise<Data>;

/** The actions of one link. */
export class Actions {
  readonly #waiting = new Map<string, (outcome: Answer | SendError) => void>();
  #count = 0;

  constructor(private readonly link: Link) {}

  readonly call: Call = async (action, params, shape, deadlineMs) => {
    const echo = String(++this.#count);
    this.link.send(JSON.stringify({ action, params, echo }));
    const outcome = await this.#outcome(echo, deadlineMs);
    if (outcome instanceof SendError) throw outcome;
    const { retcode, wording, message, data } = outcome;
    if (retcode !== 0)
      throw new Refusal(action, clipped(`${retcode} ${wording || message || ''}`.trim(), 120)).withCode(retcode);
    const parsed = shape.safeParse(data);
    if (!parsed.success) throw new Refusal(action, clipped(JSON.stringify(data ?? null), 60));
    return parsed.data;
  };

  /** An answer that comes after its deadline is dropped. */
  settle(answer: Answer): void {
    this.#waiting.get(answer.echo ?? '')?.(answer);
  }

  /** The link is gone, so no answer will come. */
  abandon(): void {
    const unanswered = new SendError('retry', NOT_CONNECTED);
    unanswered.mayHaveArrived = true;
    for (const settle of this.#waiting.values()) settle(unanswered);
  }

  #outcome(echo: string, deadlineMs: number): Promise<Answer | SendError> {
    return new Promise((resolve) => {
      const settle = (outcome: Answer | SendError): void => {
        clearTimeout(timer);
        this.#waiting.delete(echo);
        resolve(outcome);
      };
      const timer = setTimeout(() => settle(new TimedOut(ONEBOT)), deadlineMs);
      this.#waiting.set(echo, settle);
    });
  }
}

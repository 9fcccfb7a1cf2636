import { SendError } from '../contract.ts';

/** An access token that is fetched once for all who need it, and again shortly before it expires. */
export class Token {
  #current: Promise<string> | undefined;
  #goodUntil = 0;

  /** `fetch` says for how long its token can be used, with the platform's margin already taken off. */
  constructor(private readonly fetch: () => Promise<{ token: string; goodForMs: number }>) {}

  get(): Promise<string> {
    if (this.#current && Date.now() < this.#goodUntil) return this.#current;
    this.#goodUntil = Number.POSITIVE_INFINITY;
    this.#current = this.fetch().then(
      ({ token, goodForMs }) => {
        this.#goodUntil = Date.now() + goodForMs;
        return token;
      },
      (error: unknown) => {
        this.forget();
        // A failure to get a token must not fail the waiting message permanently.
        throw error instanceof SendError && error.failure === 'permanent'
          ? new SendError('sign-in', error.text)
          : error;
      },
    );
    return this.#current;
  }

  forget(): void {
    this.#current = undefined;
  }

  /** Calls with the token, and once more with a new one if the platform did not accept it. */
  async use<Answer>(
    call: (token: string) => Promise<Answer>,
    wasRefused: (answer: Answer) => boolean,
  ): Promise<Answer> {
    const used = this.get();
    const answer = await call(await used);
    if (!wasRefused(answer)) return answer;
    // Another caller may have replaced it already, and on some platforms each new token ends the one before.
    if (this.#current === used) this.forget();
    return call(await this.get());
  }
}

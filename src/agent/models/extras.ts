import { ModelError } from './contract.ts';

/** Optional fields of a request, which a relay, an account or one model may refuse. They are then left out. */
export class Extras {
  readonly #refusedBy = new Set<string>();

  /** `refusal` matches an error that names one of them. */
  constructor(private readonly refusal: RegExp) {}

  async send<Reply>(model: string, attempt: (withExtras: boolean) => Promise<Reply>): Promise<Reply> {
    if (this.#refusedBy.has(model)) return attempt(false);
    try {
      return await attempt(true);
    } catch (error) {
      if (!(error instanceof ModelError && this.refusal.test(error.message))) throw error;
      const reply = await attempt(false);
      this.#refusedBy.add(model);
      return reply;
    }
  }
}

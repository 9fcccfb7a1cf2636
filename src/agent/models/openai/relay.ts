// A relay may lack the Responses API, and can say so in any way: with any status, a web page, silence, or a stream that
// begins and then fails. So the only sign that counts is that chat completions answer a request that Responses did not.
import { ModelError, type ModelFailure, type ModelReply, type ModelRequest } from '../contract.ts';

/** How long Responses is left alone after each failure in a row that may pass. After one more, it is given up. */
const PAUSES_MS = [0, 10 * 60_000];
/** Once Responses has answered, these are about the request or the account, and the other API would not help. */
const NOT_ABOUT_API: ModelFailure[] = ['overflow', 'content', 'signature', 'key', 'balance', 'plan-limit'];

type Ask = () => Promise<ModelReply>;

/** Chooses the API for one model at a relay. */
export class RelayRoute {
  #hasAnswered = false;
  #failures = 0;
  #chatUntil = 0;

  async send(request: ModelRequest, responses: Ask, chat: Ask): Promise<ModelReply> {
    if (Date.now() < this.#chatUntil) return chat();
    try {
      const reply = await responses();
      this.#hasAnswered = true;
      this.#failures = 0;
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError) || this.#stands(error, request)) throw error;
      const reply = await chat().catch((second: unknown) => {
        // Chat completions reject a model that always thinks, which says less than the first error did.
        const isVague = second instanceof ModelError && second.failure === 'rejected';
        throw isVague && error.failure !== 'rejected' && error.failure !== 'unknown-model' ? error : second;
      });
      const mayPass = this.#hasAnswered || error.failure === 'busy' || error.failure === 'unreachable';
      this.#chatUntil = Date.now() + ((mayPass ? PAUSES_MS[this.#failures++] : undefined) ?? Number.POSITIVE_INFINITY);
      return reply;
    }
  }

  #stands({ failure, isRateLimit }: ModelError, { messages }: ModelRequest): boolean {
    if (this.#hasAnswered) return isRateLimit || NOT_ABOUT_API.includes(failure);
    // The caller asks again without the stored reasoning.
    return failure === 'signature' && messages.some(({ blocks }) => blocks.some(({ type }) => type === 'reasoning'));
  }
}

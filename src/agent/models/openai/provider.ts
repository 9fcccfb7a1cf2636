// OpenAI has two APIs. Its own models need Responses in order to think and call tools together. Every other vendor
// copies chat completions.
import { parseJson } from '../../../system/json.ts';
import type { Endpoint } from '../catalogue/endpoint.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import { type Dialect, dialectOf } from '../catalogue/vendors.ts';
import { type Listener, ModelError, type ModelReply, type ModelRequest, type Provider } from '../contract.ts';
import { errorIn } from '../error-body.ts';
import { connectionError, refusalError } from '../errors.ts';
import { Extras } from '../extras.ts';
import { type ReplyReader, streamReply } from '../stream.ts';
import { fetchFor, SILENT_PATIENCE } from '../wire.ts';
import { ChatReader } from './chat/reply.ts';
import { chatBody } from './chat/request.ts';
import { ResponseReader } from './responses/reply.ts';
import { responsesBody } from './responses/request.ts';

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(endpoint: Endpoint, factsOf: (model: string) => ModelFacts): Promise<Provider> {
  await fetchFor(endpoint, 1);
  return new OpenAiProvider(endpoint, factsOf);
}

class OpenAiProvider implements Provider {
  /** The API through which a relay has answered, for each model. */
  readonly #working = new Map<string, Endpoint['api']>();
  /** The models that have left their reasoning in the text, with no opening tag. */
  readonly #thinkingAloud = new Set<string>();
  /** An organisation that is not verified gets no summaries. */
  readonly #summaries = new Extras(/reasoning.summar/i);

  constructor(
    private readonly endpoint: Endpoint,
    private readonly factsOf: (model: string) => ModelFacts,
  ) {}

  async complete(request: ModelRequest, listener: Listener, signal: AbortSignal): Promise<ModelReply> {
    const { model } = request;
    const dialect = dialectOf(this.endpoint.vendor, model);
    const chat = (): Promise<ModelReply> => this.#chat(request, dialect, listener, signal);
    const respond = (): Promise<ModelReply> => this.#respond(request, dialect, listener, signal);
    if (this.endpoint.api === 'responses') return respond();
    const triesResponses = this.factsOf(model).thinksOnlyInResponses && this.#working.get(model) !== 'chat';
    if (this.endpoint.api === 'chat' || !triesResponses) return chat();
    try {
      return await respond();
    } catch (error) {
      if (!(error instanceof ModelError && this.#mayLackResponses(model, error))) throw error;
      const mayPass = error.failure === 'busy';
      const reply = await chat().catch((second: unknown) => {
        throw mayPass && second instanceof ModelError && second.failure === 'rejected' ? error : second;
      });
      if (!mayPass) this.#working.set(model, 'chat');
      return reply;
    }
  }

  /** Some relays without the Responses API answer 404, and others 400, 500 or a web page. */
  #mayLackResponses(model: string, { failure, isRateLimit }: ModelError): boolean {
    if (failure === 'rejected' || failure === 'unreadable') return true;
    return !this.#working.has(model) && (failure === 'unknown-model' || (failure === 'busy' && !isRateLimit));
  }

  async #chat(request: ModelRequest, dialect: Dialect, listener: Listener, signal: AbortSignal): Promise<ModelReply> {
    const { model } = request;
    const origin = `${this.endpoint.baseUrl}/chat/completions#${model}`;
    const body = chatBody(request, this.factsOf(model), dialect, origin);
    const thinksAloud = this.#thinkingAloud.has(model);
    const reader = new ChatReader({ request, dialect, body, origin, thinksAloud }, listener.onText);
    const reply = await this.#stream({ path: '/chat/completions', body, reader, dialect }, listener, signal);
    if (reader.thoughtAloud) this.#thinkingAloud.add(model);
    return reply;
  }

  #respond(request: ModelRequest, dialect: Dialect, listener: Listener, signal: AbortSignal): Promise<ModelReply> {
    const { model } = request;
    const origin = `${this.endpoint.baseUrl}/responses#${model}`;
    return this.#summaries.send(model, async (withSummary) => {
      const body = responsesBody(request, this.factsOf(model), origin, withSummary);
      const reader = new ResponseReader({ request, body, origin, errors: dialect.errors }, listener.onText);
      try {
        return await this.#stream({ path: '/responses', body, reader, dialect }, listener, signal);
      } finally {
        if (reader.hasBegun) this.#working.set(model, 'responses');
      }
    });
  }

  async #stream(
    { path, body, reader, dialect }: { path: string; body: string; reader: ReplyReader; dialect: Dialect },
    listener: Listener,
    signal: AbortSignal,
  ): Promise<ModelReply> {
    const { baseUrl, apiKey, stallSeconds } = this.endpoint;
    const { errors } = dialect;
    const fetch = await fetchFor(this.endpoint, dialect.worksSilently || path === '/responses' ? SILENT_PATIENCE : 1);
    const send = async (signal: AbortSignal): Promise<Response> => {
      const sent = { 'content-type': 'application/json', authorization: `Bearer ${apiKey || 'none'}` };
      const response = await fetch(baseUrl + path, { method: 'POST', headers: sent, body, signal }).catch((error) => {
        throw connectionError(new URL(baseUrl).host, error);
      });
      if (response.ok) return response;
      const { status, headers } = response;
      const text = await response.text().catch(() => '');
      throw (
        errorIn(parseJson(text), errors, status, headers) ??
        refusalError({ status, codes: '', message: `${status} ${text}`.trim(), headers }, errors)
      );
    };
    return streamReply({ send, reader, stallSeconds, errors }, listener, signal);
  }
}

// OpenAI has two APIs. Its own models need Responses in order to think and call tools together. Every other vendor
// copies chat completions.
import { parseJson } from '../../../system/json.ts';
import type { Endpoint } from '../catalogue/endpoint.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import { type Dialect, dialectOf } from '../catalogue/vendors.ts';
import type { Listener, ModelReply, ModelRequest, Provider } from '../contract.ts';
import { errorIn } from '../error-body.ts';
import { connectionError, refusalError } from '../errors.ts';
import { Extras } from '../extras.ts';
import { type ReplyReader, streamReply } from '../stream.ts';
import { fetchFor, SILENT_PATIENCE } from '../wire.ts';
import { ChatReader } from './chat/reply.ts';
import { chatBody } from './chat/request.ts';
import { RelayRoute } from './relay.ts';
import { ResponseReader } from './responses/reply.ts';
import { responsesBody } from './responses/request.ts';

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(endpoint: Endpoint, factsOf: (model: string) => ModelFacts): Promise<Provider> {
  await fetchFor(endpoint, 1);
  return new OpenAiProvider(endpoint, factsOf);
}

class OpenAiProvider implements Provider {
  readonly #routes = new Map<string, RelayRoute>();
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
    if (this.endpoint.api === 'chat' || !this.factsOf(model).thinksOnlyInResponses) return chat();
    const route = this.#routes.get(model) ?? new RelayRoute();
    this.#routes.set(model, route);
    return route.send(request, respond, chat);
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
    return this.#summaries.send(model, (withSummary) => {
      const body = responsesBody(request, this.factsOf(model), origin, withSummary);
      const reader = new ResponseReader({ request, body, origin, errors: dialect.errors }, listener.onText);
      return this.#stream({ path: '/responses', body, reader, dialect }, listener, signal);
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

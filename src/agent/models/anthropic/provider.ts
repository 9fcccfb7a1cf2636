import {
  APIConnectionError,
  APIConnectionTimeoutError,
  APIError,
  BaseAnthropic,
  type ClientOptions,
} from '@anthropic-ai/sdk';
import type { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { fetchVia, proxyFor } from '../../../system/http.ts';
import { isClaude } from '../catalogue/claude.ts';
import { ANTHROPIC_URL, type Endpoint } from '../catalogue/endpoint.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import { type Listener, ModelError, type ModelReply, type ModelRequest, type Provider } from '../contract.ts';
import { brokeOff, connectionError, notAStream, refusalError, stalled, unfinished } from '../errors.ts';
import { withoutVariable } from '../wire.ts';
import { ReplyBuilder } from './reply.ts';
import { requestBody } from './request.ts';

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(config: Endpoint, factsOf: (model: string) => ModelFacts): Promise<Provider> {
  const baseURL = config.baseUrl;
  // A local relay may want no key, but without one the SDK would go looking for its own.
  const apiKey = config.apiKey || 'none';
  const { host } = new URL(baseURL);
  const stallMs = Math.ceil(config.stallSeconds * 1000);
  const options: ClientOptions = {
    baseURL,
    apiKey,
    // The SDK sends the key as a bearer token. Many relays read only the older header.
    defaultHeaders: baseURL === ANTHROPIC_URL ? {} : { 'x-api-key': apiKey },
    fetch: await fetchVia(proxyFor(baseURL, config.proxy)),
    maxRetries: 0,
    timeout: stallMs,
    streamIdleTimeout: stallMs,
    logLevel: 'off',
    openTelemetry: false,
    middleware: [
      // Past this point the SDK reports a host that never connects and a slow model as the same timeout.
      (request, next) =>
        next(request).catch((error: unknown) => {
          throw error instanceof Error && error.name === 'AbortError' ? error : connectionError(host, error);
        }),
    ],
  };
  const client = withoutVariable('ANTHROPIC_CUSTOM_HEADERS', () => new BaseAnthropic(options));
  return {
    complete: (request, listener, signal) => complete(client, factsOf(request.model), request, listener, signal),
  };
}

async function complete(
  client: BaseAnthropic,
  facts: ModelFacts,
  request: ModelRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<ModelReply> {
  // Claude models accept each other's thinking. Anything else that a relay serves gets only its own.
  const origin = isClaude(request.model) ? client.baseURL : `${client.baseURL}#${request.model}`;
  const builder = new ReplyBuilder(origin, (delta) => listener.onText(delta));
  try {
    const { data: events, response } = await client
      .post<Stream<RawMessageStreamEvent>>('/v1/messages', {
        body: requestBody(request, facts, origin),
        headers: { 'content-type': 'application/json' },
        stream: true,
        signal,
      })
      .withResponse();
    for await (const event of events) builder.add(event);
    throwIfUnfinished(builder, response);
  } catch (error) {
    // The reply is whole even if the connection fails after the last event.
    if (builder.complete && !signal.aborted) return builder.reply();
    if (Object.values(builder.usage).some(Boolean)) listener.onWasted(builder.usage);
    signal.throwIfAborted();
    throw modelErrorOf(error);
  }
  return builder.reply();
}

function throwIfUnfinished(builder: ReplyBuilder, response: Response): void {
  if (builder.complete) return;
  const type = response.headers.get('content-type') ?? '';
  throw /html|json/.test(type) ? notAStream(type) : unfinished();
}

function modelErrorOf(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof APIConnectionTimeoutError) return stalled();
  if (error instanceof APIConnectionError || !(error instanceof APIError)) return brokeOff(error);
  const message = (typeof error.apiMessage === 'string' && error.apiMessage) || error.message;
  const { status, headers } = error;
  return refusalError({ status, codes: `${error.errorCode} ${error.type}`, message, headers });
}

import { BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk';
import type { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { ProviderConfig } from '../../../config/schema.ts';
import { fetchVia, proxyFor } from '../../../system/http.ts';
import { type Listener, ModelError, type ModelReply, type ModelRequest, type Provider } from '../contract.ts';
import { connectionError, modelErrorOf } from './errors.ts';
import { endpointOf, factsOf, OFFICIAL_URL } from './lineup.ts';
import { ReplyBuilder } from './reply.ts';
import { requestBody } from './request.ts';

/** No option stops the SDK from sending `ANTHROPIC_CUSTOM_HEADERS`, which may hold another program's secrets. */
function isolatedClient(options: ClientOptions): BaseAnthropic {
  const inherited = process.env.ANTHROPIC_CUSTOM_HEADERS;
  delete process.env.ANTHROPIC_CUSTOM_HEADERS;
  const client = new BaseAnthropic(options);
  if (inherited !== undefined) process.env.ANTHROPIC_CUSTOM_HEADERS = inherited;
  return client;
}

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(config: ProviderConfig): Promise<Provider> {
  const baseURL = endpointOf(config.baseUrl);
  // A local relay may want no key, but without one the SDK would go looking for its own.
  const apiKey = config.apiKey || 'none';
  const { host } = new URL(baseURL);
  const stallMs = Math.ceil(config.stallSeconds * 1000);
  const client = isolatedClient({
    baseURL,
    apiKey,
    // The SDK sends the key as a bearer token. Many relays read only the older header.
    defaultHeaders: baseURL === OFFICIAL_URL ? {} : { 'x-api-key': apiKey },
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
  });
  return { complete: (request, listener, signal) => complete(client, request, listener, signal) };
}

async function complete(
  client: BaseAnthropic,
  request: ModelRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<ModelReply> {
  const facts = factsOf(request.model);
  // Claude models accept each other's thinking. Anything else that a relay serves gets only its own.
  const origin = facts.isClaude ? client.baseURL : `${client.baseURL}#${request.model}`;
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
    // A connection that fails after the last event has cost nothing.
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
  throw /html|json/.test(type)
    ? new ModelError('rejected', `The answer was ${type}, not a model's stream. Check the provider's baseUrl.`)
    : new ModelError('busy', 'The reply ended before it was complete.');
}

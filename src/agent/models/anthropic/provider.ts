import { APIError, BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk';
import { isClaude } from '../catalogue/claude.ts';
import { ANTHROPIC_URL, type Endpoint } from '../catalogue/endpoint.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import { dialectOf } from '../catalogue/vendors.ts';
import type { Provider } from '../contract.ts';
import { errorIn } from '../error-body.ts';
import { connectionError, type ErrorPatterns, refusalError } from '../errors.ts';
import { Extras } from '../extras.ts';
import { streamReply } from '../stream.ts';
import { fetchFor } from '../wire.ts';
import { MessageReader, PATIENCE } from './reply.ts';
import { type WireRequest, wireRequest } from './request.ts';

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(endpoint: Endpoint, factsOf: (model: string) => ModelFacts): Promise<Provider> {
  const { baseUrl, stallSeconds } = endpoint;
  const client = await clientFor(endpoint);
  const extras = new Extras(/eager_input_streaming|\bdisplay\b|\bbeta\b/);
  return {
    complete: (request, listener, signal) =>
      extras.send(request.model, (withExtras) => {
        // Claude models accept each other's thinking. Anything else that a relay serves gets only its own.
        const origin = isClaude(request.model) ? baseUrl : `${baseUrl}#${request.model}`;
        const dialect = dialectOf(endpoint.vendor, request.model);
        const { errors } = dialect;
        const wire = wireRequest(request, { facts: factsOf(request.model), dialect, origin, withExtras });
        const reader = new MessageReader({ request, origin, hasNotes: wire.hasNotes }, listener.onText);
        const send = (signal: AbortSignal): Promise<Response> => post(client, wire, errors, signal);
        return streamReply({ send, reader, stallSeconds, errors }, listener, signal);
      }),
  };
}

async function clientFor(endpoint: Endpoint): Promise<BaseAnthropic> {
  const baseURL = endpoint.baseUrl;
  // A local relay may want no key, but without one the SDK would go looking for its own.
  const apiKey = endpoint.apiKey || 'none';
  const options: ClientOptions = {
    baseURL,
    apiKey,
    // The SDK sends the key as a bearer token. Many relays read only the older header.
    defaultHeaders: baseURL === ANTHROPIC_URL ? {} : { 'x-api-key': apiKey },
    fetch: await fetchFor(endpoint, PATIENCE),
    maxRetries: 0,
    // Our own timer comes first.
    timeout: Math.ceil(endpoint.stallSeconds * 2000),
    logLevel: 'off',
    openTelemetry: false,
    middleware: [
      // Past this point the SDK reports a host that never connects and a slow model as the same timeout.
      (request, next) =>
        next(request).catch((error: unknown) => {
          throw error instanceof Error && error.name === 'AbortError'
            ? error
            : connectionError(new URL(baseURL).host, error);
        }),
    ],
  };
  // No option stops the SDK from sending the headers in this variable, which may hold another program's secrets.
  const inherited = process.env.ANTHROPIC_CUSTOM_HEADERS;
  delete process.env.ANTHROPIC_CUSTOM_HEADERS;
  try {
    return new BaseAnthropic(options);
  } finally {
    if (inherited !== undefined) process.env.ANTHROPIC_CUSTOM_HEADERS = inherited;
  }
}

async function post(
  client: BaseAnthropic,
  { body, beta }: WireRequest,
  errors: ErrorPatterns | undefined,
  signal: AbortSignal,
): Promise<Response> {
  try {
    const headers = { 'content-type': 'application/json', 'anthropic-beta': beta };
    return await client.post('/v1/messages', { body, headers, stream: true, signal }).asResponse();
  } catch (error) {
    if (!(error instanceof APIError) || error.status === undefined) throw error;
    const { status, headers, message } = error;
    throw (
      errorIn(error.error, errors, status, headers) ?? refusalError({ status, codes: '', message, headers }, errors)
    );
  }
}

import { APIConnectionError, APIError, OpenAI } from 'openai';
import { Stream } from 'openai/core/streaming';
import { fetchVia, proxyFor } from '../../../system/http.ts';
import { parseJson } from '../../../system/json.ts';
import type { Endpoint } from '../catalogue/endpoint.ts';
import type { ModelFacts } from '../catalogue/facts.ts';
import { type Dialect, dialectOf } from '../catalogue/vendors.ts';
import { type Listener, ModelError, type ModelReply, type ModelRequest, type Provider } from '../contract.ts';
import { brokeOff, connectionError, notAStream, refusalError, stalled, unfinished } from '../errors.ts';
import { withoutVariable } from '../wire.ts';
import { chunkSchema } from './chunks.ts';
import { errorIn } from './errors.ts';
import { ReplyBuilder } from './reply.ts';
import { requestBody } from './request.ts';

class Client extends OpenAI {
  /** Keeps the whole body. The SDK keeps only its `error`, which not every vendor has. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body, text, headers);
  }
}

/** Makes no request. Throws a `Problem` for a proxy that cannot be used. */
export async function connect(endpoint: Endpoint, factsOf: (model: string) => ModelFacts): Promise<Provider> {
  const fetch = await fetchVia(proxyFor(endpoint.baseUrl, endpoint.proxy));
  // Whatever is left out here, the SDK would take from the environment.
  const options = {
    baseURL: endpoint.baseUrl,
    apiKey: endpoint.apiKey || 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: 'off' as const,
    maxRetries: 0,
    // Our own timer comes first, so a timeout of the SDK's is one of connecting.
    timeout: Math.ceil(endpoint.stallSeconds * 2000),
    fetch,
  };
  const client = withoutVariable('OPENAI_CUSTOM_HEADERS', () => new Client(options));
  return {
    complete: (request, listener, signal) =>
      complete(client, endpoint, factsOf(request.model), request, listener, signal),
  };
}

async function complete(
  client: Client,
  endpoint: Endpoint,
  facts: ModelFacts,
  request: ModelRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<ModelReply> {
  signal.throwIfAborted();
  const dialect = dialectOf(endpoint.vendor, request.model);
  const origin = `${endpoint.baseUrl}/chat/completions#${request.model}`;
  const body = requestBody(request, facts, dialect, origin);
  const builder = new ReplyBuilder(request, dialect, body, origin, (delta) => listener.onText(delta));

  const attempt = new AbortController();
  const stop = (): void => attempt.abort();
  const idle = setTimeout(() => attempt.abort(stalled()), endpoint.stallSeconds * 1000);
  signal.addEventListener('abort', stop);
  let failure: ModelError | undefined;
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await client.post('/chat/completions', { body, headers, signal: attempt.signal }).asResponse();
    await read(client, response, dialect, builder, () => idle.refresh());
  } catch (error) {
    failure = modelErrorOf(error, endpoint, dialect);
  } finally {
    clearTimeout(idle);
    signal.removeEventListener('abort', stop);
  }

  // If the connection fails after the model has finished, only the usage count is lost.
  const reply = signal.aborted ? undefined : builder.reply();
  if (reply) return reply;
  if (builder.hasBegun) listener.onWasted(builder.usage());
  signal.throwIfAborted();
  throw attempt.signal.reason ?? failure ?? unfinished(builder.finishReason);
}

async function read(
  client: Client,
  response: Response,
  { errors }: Dialect,
  builder: ReplyBuilder,
  onBytes: () => void,
): Promise<void> {
  const type = response.headers.get('content-type') ?? '';
  if (/html|\/json/.test(type)) throw errorIn(parseJson(await response.text()), errors) ?? notAStream(type);
  // SSE comment lines reset the idle timer, though the SDK hides them. They may be all that arrives while the model
  // thinks.
  const watched = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, stream) {
      onBytes();
      stream.enqueue(bytes);
    },
  });
  const events = new Response(response.body?.pipeThrough(watched));
  for await (const event of Stream.fromSSEResponse<unknown>(events, new AbortController(), client)) {
    const chunk = chunkSchema.safeParse(event).data;
    const error = chunk?.choices[0]?.delta?.content ? undefined : errorIn(event, errors);
    if (error) throw error;
    if (chunk) builder.add(chunk);
  }
}

function modelErrorOf(error: unknown, { baseUrl }: Endpoint, { errors }: Dialect): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof APIConnectionError) return connectionError(new URL(baseUrl).host, error.cause ?? error);
  if (!(error instanceof APIError)) return brokeOff(error);
  const { status, headers, message } = error;
  return errorIn(error.error, errors, status, headers) ?? refusalError({ status, codes: '', message, headers }, errors);
}

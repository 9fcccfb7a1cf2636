// One request to an HTTP service that the owner has set up for a tool, such as a search engine. Errors say what to do next.
import { unescape as percentDecoded } from 'node:querystring';
import { z } from 'zod';
import { clipped, size } from '../i18n/format.ts';
import { fetchVia, networkReason, proxyFor } from '../system/http.ts';
import { parseJson } from '../system/json.ts';

const MAX_BYTES = 8 * 1024 ** 2;

export interface Account {
  apiKey?: string;
  baseUrl?: string;
  proxy?: string;
}

export interface Service extends Account {
  baseUrl: string;
  /** Its section of the config, such as `search.brave`. */
  section: string;
  timeoutSeconds: number;
}

export interface ServiceRequest {
  path: string;
  headers?: Record<string, string>;
  /** Sent as a form, or else as JSON. */
  body?: object;
  /** What a status means at this service, where that is not the usual. */
  advice?: Record<number, string>;
}

const errorBody = z.union([
  z.object({ detail: z.object({ error: z.string() }) }).transform(({ detail }) => detail.error),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.object({ detail: z.string() }) }).transform(({ error }) => error.detail),
  z.object({ error: z.string() }).transform(({ error }) => error),
]);

export function bearer({ apiKey }: Account): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

/** Runs `work` with a signal that also aborts after `seconds`. On a timeout it throws `timeoutMessage`. */
export async function withTimeout<Result>(
  seconds: number,
  timeoutMessage: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  try {
    return await work(AbortSignal.any([signal, timeout.signal]));
  } catch (error) {
    signal.throwIfAborted();
    throw timeout.signal.aborted ? new Error(timeoutMessage) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** Reads the whole stream. Returns undefined as soon as it exceeds `maxBytes`. */
export async function readUpTo(chunks: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer | undefined> {
  const kept: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

export async function requestText(service: Service, request: ServiceRequest, signal: AbortSignal): Promise<string> {
  const { section, timeoutSeconds } = service;
  const url = new URL(service.baseUrl + request.path);
  const headers = new Headers(request.headers);
  // A self-hosted instance often needs a password, and `fetch` refuses a URL that holds one.
  if (url.username && !headers.has('authorization')) {
    const login = Buffer.from(percentDecoded(`${url.username}:${url.password}`));
    headers.set('authorization', `Basic ${login.toString('base64')}`);
  }
  url.username = url.password = '';
  const form = request.body instanceof URLSearchParams ? request.body : undefined;
  if (request.body && !form) headers.set('content-type', 'application/json');
  const body = form ?? JSON.stringify(request.body);
  const send = await fetchVia(proxyFor(url.href, service.proxy));
  const check = `Check the network, or set ${section.split('.')[0]}.proxy.`;

  return withTimeout(timeoutSeconds, `No answer within ${timeoutSeconds} s. ${check}`, signal, async (signal) => {
    const unreachable = (error: unknown): never => {
      throw new Error(`Cannot reach ${url.host} (${networkReason(error)}). ${check}`);
    };
    // Redirects are not followed, because they would send the API key to another address.
    const init = { method: body ? 'POST' : 'GET', headers, body, signal, redirect: 'manual' } as const;
    const response = await send(url, init).catch(unreachable);
    const bytes = response.body ? await readUpTo(response.body, MAX_BYTES).catch(unreachable) : '';
    if (bytes === undefined) throw new Error(`Its answer is over ${size(MAX_BYTES)}. Check ${section}.baseUrl.`);
    if (response.ok) return bytes.toString();
    const detail = errorBody.safeParse(parseJson(bytes.toString())).data;
    const advice = request.advice?.[response.status] ?? adviceFor(response.status, section);
    throw new Error(`HTTP ${response.status}${detail ? ` (${clipped(detail, 300)})` : ''}. ${advice}`);
  });
}

export async function requestJson<Answer>(
  service: Service,
  request: ServiceRequest,
  shape: z.ZodType<Answer>,
  signal: AbortSignal,
): Promise<Answer> {
  const text = await requestText(
    service,
    { ...request, headers: { accept: 'application/json', ...request.headers } },
    signal,
  );
  const answer = shape.safeParse(parseJson(text));
  if (answer.success) return answer.data;
  const detail = errorBody.safeParse(parseJson(text)).data;
  if (detail) throw new Error(clipped(detail, 300));
  throw new Error(`It did not answer as its API does, perhaps with a bot check. Check ${service.section}.baseUrl.`);
}

function adviceFor(status: number, section: string): string {
  if (status === 401 || status === 403) return `Check ${section}.apiKey.`;
  if ([402, 432, 433].includes(status)) return 'The balance or quota is used up. Top it up.';
  if (status === 429) return 'Too many requests. Try again in a minute.';
  if (status >= 500) return 'The service is down. Try again later.';
  return status === 400 || status === 422 ? 'It refused the request. Try another.' : `Check ${section}.baseUrl.`;
}

// HTTP for adapters. It uses the channel's proxy, has a timeout and a size limit, and fails with a `SendError`.

import { unescape as decoded } from 'node:querystring';
import { size } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { fetchVia, proxyFor } from '../../system/http.ts';
import { parseJson } from '../../system/json.ts';
import { SendError } from '../contract.ts';
import { abortingAfter } from './deadline.ts';
import { cancelled, isTemporaryStatus, platformText, TimedOut, unreachable, untrustedAddress } from './errors.ts';

const DEADLINE_MS = 15_000;
const DOWNLOAD_DEADLINE_MS = 120_000;
const MAX_ANSWER_BYTES = 8 * 1024 * 1024;
const MAX_REDIRECTS = 3;
/** A file is held in memory on its way in. */
export const MAX_DOWNLOAD_BYTES = 50 * 1024 * 1024;

/** The platform that a request goes to, and the proxy to use. */
export interface Route {
  /** The platform, as a person calls it. */
  name: Text;
  proxy: string | undefined;
}

export interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  /** Sent as JSON. */
  json?: unknown;
  body?: Buffer | FormData;
  deadlineMs?: number;
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  body: Buffer;
  /** Nothing if the body is not JSON. */
  json(): unknown;
}

/** Resolves for any status, and follows no redirect. Its errors never hold the address, which can be a credential. */
export async function request(route: Route, url: string, options: RequestOptions = {}): Promise<HttpResponse> {
  const { json, deadlineMs = DEADLINE_MS, maxBytes = MAX_ANSWER_BYTES, signal } = options;
  const body = json === undefined ? options.body : JSON.stringify(json);
  return abortingAfter(deadlineMs, signal, async (stop) => {
    try {
      const send = await fetchVia(proxyFor(url, route.proxy));
      const method = options.method ?? (body === undefined ? 'GET' : 'POST');
      const headers = new Headers({
        ...(json !== undefined && { 'content-type': 'application/json' }),
        ...options.headers,
      });
      const { address, login } = withoutLogin(url);
      if (login && !headers.has('authorization')) headers.set('authorization', login);
      const response = await send(address, { method, headers, body, redirect: 'manual', signal: stop });
      const data = await readAtMost(maxBytes, response.body ?? [], Number(response.headers.get('content-length')));
      return { status: response.status, headers: response.headers, body: data, json: () => parseJson(data.toString()) };
    } catch (error) {
      if (error instanceof SendError) throw error;
      if (error instanceof Problem) throw new SendError('sign-in', error.text);
      if (signal?.aborted) throw cancelled();
      throw stop.aborted ? new TimedOut(route.name) : unreachable(route.name, error);
    }
  });
}

/** `fetch` refuses an address that holds a name and password, as a relay's may. */
function withoutLogin(url: string): { address: string; login?: string } {
  const parsed = new URL(url);
  if (!parsed.username && !parsed.password) return { address: url };
  const pair = Buffer.from(decoded(`${parsed.username}:${parsed.password}`)).toString('base64');
  const address = Object.assign(parsed, { username: '', password: '' }).href;
  return { address, login: `Basic ${pair}` };
}

/** A size that is unknown, as `NaN`, passes. */
export function refuseIfOver(bytes: number, maxBytes: number): void {
  if (!(bytes > maxBytes)) return;
  const limit = size(maxBytes);
  throw new SendError('permanent', t(`It is over the limit of ${limit}.`, `超过了 ${limit} 的上限。`));
}

/** `declaredBytes` lets a stream that is too long be refused at its first chunk. */
export async function readAtMost(
  maxBytes: number,
  stream: AsyncIterable<Uint8Array> | [],
  declaredBytes = 0,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    refuseIfOver(declaredBytes, maxBytes);
    refuseIfOver(length, maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * Whether an address that the platform named is its own: over HTTPS on one of its `domains`, or at one of the
 * `roots` in the config. Any other could point the gateway at this machine or its network.
 */
export function isOwnAddress(
  address: string,
  domains: readonly string[],
  roots: readonly (string | undefined)[],
): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname, host } = new URL(address);
  const secure = /^(https|wss):$/.test(protocol);
  const isAt = (root: URL): boolean =>
    root.host === host && (secure || (/^(http|ws):$/.test(protocol) && /^(http|ws):$/.test(root.protocol)));
  if (roots.some((root) => root && isAt(new URL(root)))) return true;
  return secure && domains.some((domain) => hostname === domain || hostname.endsWith(`.${domain}`));
}

/** Fetches a file from an address that the platform named. `isOwn` judges it, and each redirect. */
export async function download(
  route: Route,
  url: string,
  isOwn: (url: string) => boolean,
  options: RequestOptions,
): Promise<HttpResponse> {
  const { name } = route;
  let address = url;
  for (let redirects = 0; redirects <= MAX_REDIRECTS && isOwn(address); redirects++) {
    const answer = await request(route, address, {
      deadlineMs: DOWNLOAD_DEADLINE_MS,
      maxBytes: MAX_DOWNLOAD_BYTES,
      ...options,
    });
    const { status } = answer;
    if (status === 200) return answer;
    const location = status >= 300 && status < 400 && answer.headers.get('location');
    if (!location || !URL.canParse(location, address)) {
      throw new SendError(
        isTemporaryStatus(status) ? 'retry' : 'permanent',
        platformText(
          `${name.en} did not hand it over (HTTP ${status}). Send it again.`,
          `${name.zh}没有提供这个文件（HTTP ${status}），请重新发送。`,
        ),
      );
    }
    address = new URL(location, address).href;
  }
  throw untrustedAddress(name, 'permanent');
}

// One look at a web address. The card covered that address alone, so each step is judged before it is connected to.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { clipped, size } from '../../../i18n/format.ts';
import { code } from '../../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../../i18n/text.ts';
import { hostOf, judgeUrl, webAddress } from '../../../system/addresses.ts';
import { networkReason, USER_AGENT } from '../../../system/http.ts';
import { isHtml, pageText } from '../../../system/page-text.ts';
import { getOver, type Network, type Route, routeTo } from '../../../system/route.ts';
import type { Fetch } from '../../../tools/contract.ts';
import { readUpTo } from '../../../tools/http-service.ts';
import { type Look, MAX_CONTENT_BYTES, readsContent, type Watch, type WatchedUrl } from './watch.ts';

const TIMEOUT_SECONDS = 10;
const MAX_REDIRECTS = 5;
const MAX_ERROR_BYTES = 64 * 1024;
const HEADERS = { 'user-agent': USER_AGENT, accept: '*/*', 'accept-encoding': 'identity', 'cache-control': 'no-cache' };
/** A proxy answers with these by itself when it has no connection. */
const PROXY_ERRORS = [502, 503, 504];

const REASONS: Record<string, Text> = {
  ECONNREFUSED: t('the connection was refused', '连接被拒绝'),
  ECONNRESET: t('the connection was cut', '连接被断开'),
  EHOSTUNREACH: t('the host cannot be reached', '无法到达该主机'),
  ENOTFOUND: t('its name was not found', '域名无法解析'),
  EAI_AGAIN: t('its name could not be looked up', '域名解析失败'),
  CERT_HAS_EXPIRED: t('its certificate has expired', '证书已过期'),
};
const TIMED_OUT = t(`no answer within ${TIMEOUT_SECONDS} s`, `${TIMEOUT_SECONDS} 秒内没有响应`);
const NOW_PRIVATE = t(
  'it now leads to a private address, which its card did not cover. Ask to update the watch',
  '它现在指向内网地址，不在批准范围内。请让助手更新这个监控',
);
const IS_GATEWAY = t('it now leads to Nodgate itself', '它现在指向 Nodgate 自己');

export interface UrlDependencies {
  network: Network;
  /** Throws a `Problem` if the owner's policy refuses the watch's own address. */
  assertAllowed(step: Fetch): void;
  /** Whether a rule denies this address, or asks about it. */
  isRuled(step: Fetch): boolean;
}

function bad(status: Text, needs?: Look['needs']): Look {
  return { isGood: false, status, text: '', ...(needs && { needs }) };
}

function statusText({ statusCode = 0 }: IncomingMessage): Text {
  return verbatim(`HTTP ${statusCode}`);
}

function redirectOf({ statusCode = 0, headers }: IncomingMessage, from: URL): URL | undefined {
  if (statusCode < 300 || statusCode >= 400 || !headers.location) return undefined;
  // Node reads a header as Latin-1, and servers write UTF-8 in this one.
  return webAddress(Buffer.from(headers.location, 'latin1').toString(), from);
}

/** As from `http://` to `https://`, or to `www.`. */
function isSameSite(a: URL, b: URL): boolean {
  return hostOf(a).replace(/^www\./, '') === hostOf(b).replace(/^www\./, '') && a.port === b.port;
}

async function textOf(response: IncomingMessage, maxBytes: number, signal: AbortSignal): Promise<string | undefined> {
  const body = await readUpTo(response, maxBytes);
  if (!body) return undefined;
  const page = { type: response.headers['content-type'] ?? '', body };
  const text = pageText(page);
  // A file that is not text can still change.
  if (text === undefined) return `[${size(body.length)}, ${createHash('sha256').update(body).digest('hex')}]`;
  return isHtml(page) ? (await import('./visible-text.ts')).visibleText(text, signal) : text;
}

async function lookAtAnswer(response: IncomingMessage, watch: Watch, route: Route, signal: AbortSignal): Promise<Look> {
  const { statusCode = 0 } = response;
  const status = statusText(response);
  if (statusCode >= 400) {
    const text = (await textOf(response, MAX_ERROR_BYTES, signal).catch(() => '')) ?? '';
    return { ...bad(status, route.proxy && PROXY_ERRORS.includes(statusCode) ? 'internet' : undefined), text };
  }
  if (!readsContent(watch)) return { isGood: true, status, text: '' };
  const text = await textOf(response, MAX_CONTENT_BYTES, signal);
  const limit = size(MAX_CONTENT_BYTES);
  if (text === undefined) return bad(t(`it is over ${limit}, too large to read`, `内容超过 ${limit}，无法读取`));
  return { isGood: true, status, text };
}

/** The server is up, but its content is somewhere else. */
function notFollowed(status: Text, target: URL, watch: Watch): Look {
  if (!readsContent(watch)) return { isGood: true, status, text: '' };
  const where = code(clipped(target.origin + target.pathname, 200));
  const why = t(
    `it redirects to ${where}, which its card did not cover. Ask to watch that address`,
    `它跳转到 ${where}，不在批准范围内。可以让助手改为监控那个地址`,
  );
  return bad(joined([status, why], ' · '));
}

function needsOf(reason: string, { reach, addresses }: Route): Look['needs'] {
  if (reach === 'public') return 'internet';
  const isLoopback = addresses.length > 0 && addresses.every((address) => /^(127\.|::1$)/.test(address));
  return isLoopback || reason === 'ECONNREFUSED' ? undefined : 'network';
}

/** Rejects if `stop` aborts, or the policy refuses the address. */
export async function lookAtUrl(watch: Watch & WatchedUrl, deps: UrlDependencies, stop: AbortSignal): Promise<Look> {
  const { network } = deps;
  let url = new URL(watch.url);
  let route: Route = judgeUrl(url, network.machine());
  const step = (): Fetch => ({ kind: 'fetch', url: url.href, reach: route.reach, addresses: route.addresses });
  deps.assertAllowed(step());
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const signal = AbortSignal.any([stop, timeout]);
  const unanswered = (error: unknown): Look => {
    stop.throwIfAborted();
    const reason = networkReason(error);
    const status = timeout.aborted ? TIMED_OUT : (REASONS[reason] ?? verbatim(code(clipped(reason, 200))));
    return bad(status, needsOf(reason, route));
  };
  /** The answer that redirected to `url`. */
  let redirect: Text | undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    try {
      route = await routeTo(url, network, signal);
    } catch (error) {
      return unanswered(error);
    }
    if (redirect && (route.reach !== 'public' || deps.isRuled(step()))) return notFollowed(redirect, url, watch);
    if (route.reach === 'gateway') return bad(IS_GATEWAY);
    if (route.reach === 'private' && !watch.isPrivate) return bad(NOW_PRIVATE);
    if (!redirect) deps.assertAllowed(step());
    let response: IncomingMessage | undefined;
    try {
      response = await getOver(route, url, HEADERS, signal);
      const target = redirectOf(response, url);
      if (!target) return await lookAtAnswer(response, watch, route, signal);
      redirect = statusText(response);
      if (route.reach !== 'public' || !isSameSite(target, url)) return notFollowed(redirect, target, watch);
      url = target;
    } catch (error) {
      const look = unanswered(error);
      return response ? bad(look.status) : look;
    } finally {
      response?.destroy();
    }
  }
  return bad(t('it redirects in a loop', '它在循环跳转'));
}

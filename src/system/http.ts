// Outgoing connections, direct or through a proxy. The proxy libraries load only when one is used.
import type { Agent } from 'node:http';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

export const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

/** Many sites refuse a user agent that does not look like a browser's. */
export const USER_AGENT = 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0';

function isExempt(url: URL, noProxy: string): boolean {
  const port = url.port || (/^(https|wss):/.test(url.protocol) ? '443' : '80');
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => entry.replace(/^\*?\./, '').replace(new RegExp(`:${port}$`), ''))
    .some((host) => host === '*' || url.hostname === host || url.hostname.endsWith(`.${host}`));
}

/**
 * The proxy for `address`: the one configured for its service, else the environment's, which never
 * applies to this machine. `NO_PROXY` exempts from both. Throws on a proxy that cannot be used.
 */
export function proxyFor(address: string, configured: string | undefined, env = process.env): string | undefined {
  const url = new URL(address);
  const variable = (name: string): string | undefined => env[name.toLowerCase()] || env[name];
  if (isExempt(url, variable('NO_PROXY') ?? '')) return undefined;
  const inherited =
    variable(/^(https|wss):/.test(url.protocol) ? 'HTTPS_PROXY' : 'HTTP_PROXY') || variable('ALL_PROXY');
  const chosen = configured ?? (LOOPBACK.test(url.hostname) ? undefined : inherited);
  if (!chosen) return undefined;
  const proxy = chosen.includes('://') ? chosen : `http://${chosen}`;
  if (/^https?:\/\//i.test(proxy) && URL.canParse(proxy)) return proxy;
  const scheme = proxy.split('://')[0];
  const fault = /^https?$/i.test(scheme ?? '')
    ? t("The proxy's address is malformed.", '代理地址格式有误。')
    : t(`The ${scheme}:// proxy cannot be used.`, `无法使用这个 ${scheme}:// 代理。`);
  throw new Problem(
    t(
      `${fault.en} Give an HTTP proxy, such as http://127.0.0.1:7890.`,
      `${fault.zh}请改用 HTTP 代理，例如 http://127.0.0.1:7890。`,
    ),
  );
}

/** Node's own `fetch` gives up after this much silence. */
const USUAL_SILENCE_MS = 300_000;

const ownFetches = new Map<string, typeof fetch>();

/** A `fetch` that goes through `proxy`, or straight out without one. A caller with a timer of its own gives `silenceMs`. */
export async function fetchVia(proxy: string | undefined, silenceMs = 0): Promise<typeof fetch> {
  const waitsLong = silenceMs > USUAL_SILENCE_MS;
  if (!proxy && !waitsLong) return fetch;
  const undici = await import('undici');
  const key = `${proxy} ${waitsLong}`;
  let proxied = ownFetches.get(key);
  if (!proxied) {
    const limits = waitsLong ? { headersTimeout: 0, bodyTimeout: 0 } : {};
    const dispatcher = proxy ? new undici.ProxyAgent({ uri: proxy, ...limits }) : new undici.Agent(limits);
    // undici's own `fetch` is used because Node's may be of another version than the dispatcher.
    const send = undici.fetch as unknown as (url: string, init: object) => Promise<Response>;
    proxied = async (input, init) => {
      // It does not know Node's FormData or Request, so Node encodes the body first.
      const request = new Request(input, init);
      const { url, method, headers, redirect } = request;
      const body = request.body && Buffer.from(await request.arrayBuffer());
      return send(url, { method, headers: [...headers], body, redirect, signal: init?.signal, dispatcher });
    };
    ownFetches.set(key, proxied);
  }
  return proxied;
}

/** The same for libraries built on `node:http`. */
export async function agentVia(proxy: string): Promise<Agent> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}

/** The innermost reason of a network failure, such as `ECONNREFUSED`. A code is preferred: messages can hold URLs. */
export function networkReason(error: unknown): string {
  if (error instanceof Error && error.cause) return networkReason(error.cause);
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : messageOf(error);
}

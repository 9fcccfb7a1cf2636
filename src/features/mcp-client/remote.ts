// Servers at an address, over streamable HTTP or the older SSE transport.
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import { messageOf, textOf } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { fetchVia, networkReason, proxyFor } from '../../system/http.ts';
import type { SignIn } from './oauth/sign-in.ts';
import { withToken } from './oauth/tokens.ts';

const END_SESSION_TIMEOUT_MS = 1000;

export async function remoteTransport(config: McpServerConfig, signIn: SignIn | undefined): Promise<Transport> {
  const { url = '', headers, proxy, isLegacy } = config;
  const send = await fetchVia(proxyFor(url, proxy));
  const options = { fetch: signIn ? withToken(send, config, signIn) : send, requestInit: { headers } };
  return new (isLegacy ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), options);
}

/** Lets the server free what it holds for this client, if it answers soon. */
export async function endSession(transport: Transport): Promise<void> {
  if (!(transport instanceof StreamableHTTPClientTransport)) return;
  const timeout = new Promise((resolve) => setTimeout(resolve, END_SESSION_TIMEOUT_MS).unref());
  await Promise.race([transport.terminateSession().catch(() => {}), timeout]);
}

function statusOf(error: unknown): number | undefined {
  const status = error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;
  return status && status >= 300 ? status : undefined;
}

/** The older transport gives the status of a POST only in its message. */
export function isUnauthorized(error: unknown): boolean {
  return statusOf(error) === 401 || messageOf(error).startsWith('Error POSTing to endpoint (HTTP 401)');
}

/** A server with the older SSE transport answers the first POST with one of these statuses. */
export function suggestsLegacy(error: unknown): boolean {
  return [404, 405].includes(statusOf(error) ?? 0);
}

/** The server refused the request unread. The protocol says 404; servers built on the SDK's examples say 400. */
export function isSessionGone(error: unknown, transport: Transport): boolean {
  if (!(error instanceof StreamableHTTPError) || !transport.sessionId) return false;
  return error.code === 404 || (error.code === 400 && /session.?id|not initialized/i.test(error.message));
}

/** The SDK reports a broken stream, but leaves the calls that were on it waiting. */
export function streamFault(error: Error): 'fatal' | 'suspect' | undefined {
  if (error instanceof SseError) return 'fatal';
  return error.message.startsWith('SSE stream disconnected') ? 'suspect' : undefined;
}

/** The English text is also what the model reads. */
export function needsSignIn({ id }: McpServerConfig): Text {
  return t(
    `It needs a sign-in (HTTP 401). Only an owner can do that, by sending /mcp login ${id} in their private chat.`,
    `它需要登录（HTTP 401）。请所有者在私聊中发送 /mcp login ${id}。`,
  );
}

export function remoteReason(error: unknown): Text {
  const status = statusOf(error);
  if (status === 401 || status === 403) {
    return t(
      `It refused access (HTTP ${status}). Check the token in its "headers", or the rights of the account.`,
      `它拒绝了访问（HTTP ${status}）。请检查它的 "headers" 中的令牌，或账号的权限。`,
    );
  }
  const body = messageOf(error).replace(/^.*?endpoint: /, '');
  if (status) return t(`It answered HTTP ${status}. ${body}`, `它返回了 HTTP ${status}。${body}`);
  if (!(error instanceof Error && error.cause)) return textOf(error);
  return t(`The connection failed (${networkReason(error)}).`, `连接失败（${networkReason(error)}）。`);
}

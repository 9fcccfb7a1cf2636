// Puts a server's token on its requests, and refreshes it.
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerConfig } from '../../../config/schema/mcp.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { isFinal, LoginRequests, reasonOf } from './requests.ts';
import type { SignIn } from './sign-in.ts';
import type { Grant } from './store.ts';

/** The request was not sent, or was refused unread. The sign-in is kept, and the next request tries again. */
export class RefreshFailed extends Problem {
  constructor({ id }: McpServerConfig, reason: string) {
    super(
      t(
        `Its token could not be refreshed. Try again later. If it lasts, an owner can send /mcp login ${id}. The cause: ${reason}`,
        `无法刷新它的令牌，请稍后再试。如果一直如此，所有者可以发送 /mcp login ${id}。原因：${reason}`,
      ),
    );
  }
}

/** A refresh token works once, so all who hold the same grant share one refresh. */
const refreshes = new WeakMap<Grant, Promise<void>>();

async function refresh(config: McpServerConfig, signIn: SignIn, old: Grant): Promise<void> {
  try {
    signIn.replaceGrant(
      old,
      old.refreshToken ? await new LoginRequests(config).refresh(old, old.refreshToken) : undefined,
    );
  } catch (error) {
    if (!isFinal(error)) throw new RefreshFailed(config, reasonOf(error));
    signIn.replaceGrant(old, undefined);
  } finally {
    refreshes.delete(old);
  }
}

/** A response with the status 401 means that only a new sign-in can help. */
export function withToken(send: FetchLike, config: McpServerConfig, signIn: SignIn): FetchLike {
  const successorOf = async (old: Grant): Promise<Grant | undefined> => {
    // Deferred, so that the entry exists before the refresh can delete it.
    if (signIn.grant === old && !refreshes.has(old))
      refreshes.set(
        old,
        Promise.resolve().then(() => refresh(config, signIn, old)),
      );
    await refreshes.get(old);
    return signIn.grant;
  };
  return async (url, init) => {
    const sendWith = (grant: Grant | undefined): Promise<Response> => {
      const headers = new Headers(init?.headers);
      if (grant) headers.set('authorization', `Bearer ${grant.accessToken}`);
      return send(url, { ...init, headers });
    };
    const known = signIn.grant;
    const grant = known?.expiresAt && known.expiresAt <= Date.now() ? await successorOf(known) : known;
    let response = await sendWith(grant);
    if (response.status === 401 && grant) {
      await response.body?.cancel();
      response = await sendWith(await successorOf(grant));
    }
    const challenge = response.headers.get('www-authenticate') ?? '';
    if (response.status !== 403 || !challenge.includes('insufficient_scope')) return response;
    signIn.askForScope(/\bscope="([^"]*)"/.exec(challenge)?.[1] ?? '');
    await response.body?.cancel();
    return new Response(null, { status: 401 });
  };
}

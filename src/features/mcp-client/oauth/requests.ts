// The requests to a login server. The SDK's single steps are used, and not its `auth`, which replaces a link that is
// still in use, refreshes in parallel, and takes an outage for the end of a sign-in.
import {
  discoverOAuthServerInfo,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  refreshAuthorization,
  registerClient,
  selectClientAuthMethod,
  startAuthorization,
} from '@modelcontextprotocol/sdk/client/auth.js';
import { OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { checkResourceAllowed } from '@modelcontextprotocol/sdk/shared/auth-utils.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerConfig } from '../../../config/schema/mcp.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { fetchVia, LOOPBACK, networkReason, proxyFor } from '../../../system/http.ts';
import { callbackUrl, createState } from './address.ts';
import type { Grant, Pending, Registration } from './store.ts';

const TIMEOUT_MS = 30_000;
const FINAL_ERRORS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

const NO_OAUTH = t(
  'It offers no sign-in with OAuth. If it needs a token, put that in its "headers" in the config.',
  '它不提供 OAuth 登录。如果它需要令牌，请写在配置里它的 "headers" 中。',
);
const NO_REGISTRATION = t(
  'It admits only apps that are registered with it. Register one, and put its "oauth.clientId" in the config.',
  '它只接受已注册的应用。请先在它那里注册一个，再把 "oauth.clientId" 写入配置。',
);
const OTHER_RESOURCE = t(
  'It asks for a token that is meant for another address. Check its "url" in the config.',
  '它索要的是另一个地址的令牌。请检查配置里它的 "url"。',
);
const NOT_HTTPS = t(
  'Its login server does not use HTTPS. Tell its provider.',
  '它的登录服务器没有使用 HTTPS，请联系服务提供方。',
);

/** Plain HTTP passes only on the host for which the owner has chosen it. */
export function isSafeEndpoint(target: URL, server: URL): boolean {
  const isSameHost =
    target.hostname === server.hostname || [target, server].every((url) => LOOPBACK.test(url.hostname));
  return target.protocol === 'https:' || (target.protocol === 'http:' && server.protocol === 'http:' && isSameHost);
}

/** The login server will never again accept this code or token. */
export function isFinal(error: unknown): boolean {
  return error instanceof OAuthError && FINAL_ERRORS.includes(error.errorCode);
}

export function reasonOf(error: unknown): string {
  return error instanceof OAuthError ? `${error.errorCode} ${error.message}`.trim() : networkReason(error);
}

function grantOf(registration: Registration, tokens: OAuthTokens): Grant {
  const expiresAt = tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined;
  return { registration, accessToken: tokens.access_token, refreshToken: tokens.refresh_token, expiresAt };
}

export class LoginRequests {
  readonly #server: URL;

  constructor(private readonly config: McpServerConfig) {
    this.#server = new URL(config.url ?? '');
  }

  /**
   * Finds the login server and registers with it. That is done for each sign-in: a client that the server has
   * forgotten would only show an error in the browser. `moreScope` is what a refused call has asked for.
   */
  async register(port: number, moreScope: string[]): Promise<Registration> {
    const { clientId, clientSecret, scopes } = this.config.oauth;
    const fetchFn = this.#fetch;
    const challenge = await this.#challenge();
    const found = await discoverOAuthServerInfo(this.#server, { ...challenge, fetchFn });
    const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata, resourceMetadata } = found;
    const resource = resourceMetadata?.resource;
    if (resource && !checkResourceAllowed({ requestedResource: this.#server, configuredResource: resource }))
      throw new Problem(OTHER_RESOURCE);
    const usual = scopes ?? challenge.scope?.split(' ') ?? resourceMetadata?.scopes_supported ?? [];
    const scope = [...new Set([...usual, ...moreScope])].join(' ') || undefined;
    const known = { issuer, metadata, resource, scope };
    if (clientId) return { ...known, client: { client_id: clientId, client_secret: clientSecret } };
    if (metadata && !metadata.registration_endpoint) throw new Problem(NO_REGISTRATION);

    const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
    const clientMetadata = {
      client_name: 'Nodgate',
      redirect_uris: [callbackUrl(port)],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: ['none', 'client_secret_post'].find((method) => methods.includes(method)),
    };
    // Older servers publish no metadata, and have their endpoints at the usual paths.
    const client = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn }).catch((error) => {
      throw metadata || resourceMetadata ? error : new Problem(NO_OAUTH);
    });
    return { ...known, client };
  }

  async link(registration: Registration, port: number): Promise<Pick<Pending, 'link' | 'state' | 'verifier'>> {
    const state = createState();
    const options = {
      ...this.#options(registration),
      scope: registration.scope,
      redirectUrl: callbackUrl(port),
      state,
    };
    const { authorizationUrl, codeVerifier } = await startAuthorization(registration.issuer, options);
    if (!isSafeEndpoint(authorizationUrl, this.#server)) throw new Problem(NOT_HTTPS);
    return { link: authorizationUrl.href, state, verifier: codeVerifier };
  }

  async exchange({ registration, verifier, port }: Pending, code: string): Promise<Grant> {
    const proof = { authorizationCode: code, codeVerifier: verifier, redirectUri: callbackUrl(port) };
    const tokens = await exchangeAuthorization(registration.issuer, { ...this.#options(registration), ...proof });
    return grantOf(registration, tokens);
  }

  async refresh({ registration }: Grant, refreshToken: string): Promise<Grant> {
    const tokens = await refreshAuthorization(registration.issuer, { ...this.#options(registration), refreshToken });
    return grantOf(registration, tokens);
  }

  /** Resolves to whether the login server confirmed it. */
  async revoke({ registration: { metadata, client }, accessToken, refreshToken }: Grant): Promise<boolean> {
    const endpoint = metadata && 'revocation_endpoint' in metadata && metadata.revocation_endpoint;
    if (typeof endpoint !== 'string') return false;
    const { client_id, client_secret } = client;
    const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
    const isBasic = method === 'client_secret_basic';
    const headers = isBasic ? { authorization: `Basic ${btoa(`${client_id}:${client_secret}`)}` } : undefined;
    const credentials = { client_id, ...(client_secret && !isBasic && { client_secret }) };
    const revokeOne = async (token: string): Promise<boolean> => {
      const body = new URLSearchParams({ token, ...credentials });
      const response = await this.#fetch(endpoint, { method: 'POST', headers, body, redirect: 'error' });
      await response.body?.cancel();
      return response.ok;
    };
    // Some servers revoke only refresh tokens, and let an access token run out.
    const tokens = refreshToken ? [refreshToken, accessToken] : [accessToken];
    const [isRevoked = false] = await Promise.all(tokens.map((token) => revokeOne(token).catch(() => false)));
    return isRevoked;
  }

  /** A request with no token is refused with a header that says where to sign in, and for what. */
  async #challenge(): Promise<{ resourceMetadataUrl?: URL; scope?: string }> {
    const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const ping = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) };
    const response = await this.#fetch(this.#server, {
      headers,
      redirect: 'manual',
      ...(!this.config.isLegacy && ping),
    });
    await response.body?.cancel();
    return extractWWWAuthenticateParams(response);
  }

  #options({
    metadata,
    client,
    resource,
  }: Registration): Omit<Parameters<typeof refreshAuthorization>[1], 'refreshToken'> {
    return { metadata, clientInformation: client, resource, fetchFn: this.#fetch };
  }

  /** The configured headers are for the MCP server, so a login server elsewhere does not get them. */
  readonly #fetch: FetchLike = async (address, init) => {
    const url = new URL(address);
    if (!isSafeEndpoint(url, this.#server)) throw new Problem(NOT_HTTPS);
    const headers = new Headers(url.origin === this.#server.origin ? this.config.headers : {});
    for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
    const send = await fetchVia(proxyFor(url.href, this.config.proxy));
    return send(url, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  };
}

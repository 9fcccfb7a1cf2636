// The SDK's own OAuth server, with refresh tokens that work once, and the fake's tools behind the SDK's token check.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { mcpServer } from './mcp-tools.mjs';

class Provider extends DemoInMemoryAuthProvider {
  /** Every token that was ever given out. */
  issued = [];
  refreshTokens = new Map();
  /** The access tokens that a client has sent. */
  presented = new Set();
  refreshes = 0;
  expiresIn = 3600;

  async exchangeAuthorizationCode(...args) {
    const { scope } = await super.exchangeAuthorizationCode(...args);
    return this.#issue(scope);
  }

  async exchangeRefreshToken(_client, token) {
    this.refreshes++;
    const scope = this.refreshTokens.get(token);
    if (!this.refreshTokens.delete(token)) throw new InvalidGrantError(`${token} has been used`);
    return this.#issue(scope);
  }

  async revokeToken(_client, { token }) {
    this.tokens.delete(token);
    this.refreshTokens.delete(token);
  }

  verifyAccessToken(token) {
    this.presented.add(token);
    return super.verifyAccessToken(token).catch(({ message }) => Promise.reject(new InvalidTokenError(message)));
  }

  #issue(scope) {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.tokens.set(access_token, { scopes: scope.split(' '), expiresAt: Date.now() + 3_600_000 });
    this.refreshTokens.set(refresh_token, scope);
    this.issued.push(access_token, refresh_token);
    return { access_token, refresh_token, token_type: 'bearer', expires_in: this.expiresIn, scope };
  }
}

async function serve() {
  const app = createMcpExpressApp();
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return [app, `http://127.0.0.1:${server.address().port}`];
}

/** Streamable HTTP is at any path below /mcp, and the older transport at /sse. The tool `admin` needs that scope. */
export async function startMcpOAuth({ registration = true } = {}) {
  const [[login, issuer], [app, origin]] = await Promise.all([serve(), serve()]);
  const provider = new Provider((resource) => resource?.origin === origin);
  if (!registration) provider.clientsStore.registerClient = undefined;
  const fake = {
    provider,
    issuer,
    origin,
    config: { url: `${origin}/mcp` },
    notes: [],
    loginHeaders: [],
    onToken: undefined,
  };

  login.use((request, response, next) => {
    fake.loginHeaders.push(request.headers);
    return request.path === '/token' && fake.onToken ? fake.onToken(response, next) : next();
  });
  // A soak signs in more often than the SDK's limits allow.
  const unlimited = ['authorization', 'clientRegistration', 'token'].map((name) => [
    `${name}Options`,
    { rateLimit: false },
  ]);
  login.use(mcpAuthRouter({ provider, issuerUrl: new URL(issuer), ...Object.fromEntries(unlimited) }));

  // Not at a well-known path, so only the header of a 401 leads here.
  app.get('/about', ({ query }, response) =>
    response.json({
      resource: fake.resource ?? origin + query.path,
      authorization_servers: [issuer],
      scopes_supported: ['read'],
    }),
  );
  app.use((request, response, next) => {
    const requiredScopes = request.body?.params?.name === 'admin' ? ['admin'] : [];
    const resourceMetadataUrl = `${origin}/about?path=${request.path}`;
    return requireBearerAuth({ verifier: provider, requiredScopes, resourceMetadataUrl })(request, response, next);
  });
  const connect = (transport) => mcpServer((line) => fake.notes.push(line), [{ name: 'admin' }]).connect(transport);
  let legacy;
  app.get('/sse', (_, response) => {
    legacy = new SSEServerTransport('/messages', response);
    return connect(legacy);
  });
  app.post('/messages', (request, response) => legacy.handlePostMessage(request, response, request.body));
  app.post('/mcp{/:key}', async (request, response) => {
    const transport = new StreamableHTTPServerTransport({});
    await connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all('/mcp{/:key}', (_, response) => response.status(405).end());
  return fake;
}

/** Opens a link as a phone's browser would, and returns the address that then fails to load. */
export async function visit(link) {
  const response = await fetch(link, { redirect: 'manual' });
  if (response.status !== 302) throw new Error(`The login page said: ${await response.text()}`);
  return response.headers.get('location');
}

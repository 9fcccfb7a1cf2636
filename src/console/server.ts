// The console's routes. Host and Origin are checked on everything, and the token on all but the page's own files
// and the gateway's proof.
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { exportSession } from '../agent/sessions/export.ts';
import { type Access, proofOf } from '../channels/web/access.ts';
import type { Submit } from '../channels/web/channel.ts';
import { storeFile } from '../channels/web/stored-files.ts';
import { Problem } from '../i18n/problem.ts';
import { languageOf, t } from '../i18n/text.ts';
import { hasBearerToken, hashOf, refusalOf } from '../system/guard.ts';
import { MAX_BYTES } from '../tools/chat/file-sender.ts';
import type { FileRef, Pages, Proof, SignedIn } from './api.ts';
import { NOT_FOUND, serveAsset } from './assets.ts';
import { Changes } from './changes.ts';
import { Files } from './files.ts';
import { failureOf, HttpProblem, jsonOf, readBody } from './http.ts';
import { blankRequest, ConsoleInput, pressRequest, requireSession, SAY_FIELDS, sayRequest } from './input.ts';
import { OutboxMessages } from './outbox-messages.ts';
import type { ConsoleParts } from './parts.ts';
import type { PageHandlers, RequestContext, Route } from './routes.ts';
import { settingsRoutes } from './settings/routes.ts';
import { Transcript } from './transcript.ts';
import { wholeCall } from './views/calls.ts';
import { auditPage } from './views/cards.ts';
import { jobLog, jobsPage } from './views/jobs.ts';
import { costPage, healthPage, overview, searchPage } from './views/overview.ts';
import { filePreview } from './views/preview.ts';
import { projectsPage } from './views/projects.ts';
import { deletionOf, sessionView } from './views/session.ts';
import { TaskChanges } from './views/task-changes.ts';

const MAX_NAME_LENGTH = 255;

const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

const REFUSALS = {
  401: t(
    'The token is missing or wrong. Open the address that "nodgate status" prints.',
    '令牌缺失或不正确。请打开“nodgate status”显示的地址。',
  ),
  403: t(
    'The console answers only its own page, at 127.0.0.1 or localhost.',
    '控制台只响应它自己的页面，请通过 127.0.0.1 或 localhost 访问。',
  ),
};

export class ConsoleServer {
  readonly changes = new Changes();
  readonly #routes: Map<string, Route>;

  constructor(
    private readonly parts: ConsoleParts,
    private readonly access: () => Access,
  ) {
    const deps = {
      ...parts,
      files: new Files(parts),
      outboxMessages: new OutboxMessages(parts.db),
      transcript: new Transcript(parts.db),
      taskChanges: new TaskChanges(parts),
    };
    const input = new ConsoleInput(deps);
    const corePages: PageHandlers<Pages> = {
      overview: (query) => overview(deps, query),
      health: (query) => healthPage(deps, query),
      cost: () => costPage(deps),
      audit: (query) => auditPage(deps, query),
      jobs: () => jobsPage(deps),
      projects: () => projectsPage(deps),
      search: (query) => searchPage(deps, query),
    };
    const pages = [corePages, ...parts.features.map((feature) => feature.pages ?? {})].flatMap((each) =>
      Object.entries(each),
    );
    this.#routes = new Map<string, Route>([
      ...pages.map(([name, handler]): [string, Route] => [`GET ${name}`, ({ query }) => handler(query)]),
      ['GET proof', (context) => this.#prove(context)],
      ['GET sign-in', (context) => this.#signIn(context)],
      ['GET sessions/*', ({ name, query }) => sessionView(deps, requireSession(deps, name), query)],
      ['POST sessions', async ({ request }) => input.blank((await jsonOf(request, blankRequest)).reuse)],
      ['GET session-files/*', ({ name, query }) => deps.files.page(requireSession(deps, name), query)],
      ['GET exports/*', ({ name, query }) => exportSession(deps, requireSession(deps, name), query.language)],
      ['GET deletions/*', ({ name, query }) => deletionOf(deps, requireSession(deps, name), query)],
      ['GET calls/*', ({ name, parameters }) => wholeCall(deps, Number(name), Number(parameters.get('entry')))],
      ['GET diffs/*', ({ name, query }) => deps.taskChanges.diffPage(Number(name), query)],
      ['GET jobs/*', ({ name }) => jobLog(deps, Number(name))],
      ['GET previews/*', ({ name }) => filePreview(deps.files.read(name))],
      ['GET files/*', ({ name, response }) => deps.files.serve(name, response)],
      ['POST uploads', (context) => this.#upload(context, deps.files)],
      [
        'POST say',
        async ({ request, query, submit }) =>
          input.say(await jsonOf(request, sayRequest, SAY_FIELDS), query.language, submit),
      ],
      [
        'POST press',
        async ({ request, query, submit }) => input.press(await jsonOf(request, pressRequest), query.language, submit),
      ],
      ...settingsRoutes(parts),
      ...parts.features.flatMap(({ routes = {} }) => Object.entries(routes)),
    ]);
  }

  async serve(request: IncomingMessage, response: ServerResponse, submit: Submit): Promise<void> {
    const language = languageOf(request.headers['accept-language']);
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    try {
      const { pathname, searchParams: parameters } = new URL(request.url ?? '/', 'http://localhost');
      const [, api, route = '', ...rest] = pathname.split('/');
      this.#authorise(request.headers, api !== 'api' || route === 'proof');
      if (api !== 'api' && request.method === 'GET') return await serveAsset(pathname, response);
      const run = api === 'api' && this.#routes.get(`${request.method} ${route}${rest.length > 0 ? '/*' : ''}`);
      if (!run) throw new HttpProblem(404, NOT_FOUND);
      const query = { language, q: parameters.get('q')?.trim() ?? '', before: parameters.get('before') ?? undefined };
      const result = await run({
        request,
        response,
        name: decodeURIComponent(rest.join('/')),
        parameters,
        query,
        submit,
      });
      if (!response.headersSent) this.#sendJson(response, 200, result ?? {});
    } catch (error) {
      const { status, text } = failureOf(error);
      if (status === 500) this.parts.log.error({ err: error }, 'a request to the console failed');
      if (response.headersSent) response.destroy();
      else this.#sendJson(response, status, { error: text[language] });
    }
  }

  /** A browser cannot give a WebSocket an Authorization header, so the pass comes as its second protocol. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const pass = request.headers['sec-websocket-protocol']?.split(',')[1]?.trim();
    try {
      this.#authorise({ ...request.headers, authorization: `Bearer ${pass}` }, false);
      if (request.url !== '/api/changes') throw new HttpProblem(404, NOT_FOUND);
      this.changes.subscribe(request, socket, head);
    } catch (error) {
      socket.end(`HTTP/1.1 ${failureOf(error).status} Refused\r\n\r\n`, () => socket.destroy());
    }
  }

  #authorise(headers: IncomingHttpHeaders, isPublic: boolean): void {
    const { token, pass } = this.access();
    const status = refusalOf(headers, token)?.status;
    if (!status || (status === 401 && (isPublic || hasBearerToken(headers, hashOf(pass))))) return;
    throw new HttpProblem(status, REFUSALS[status]);
  }

  #prove({ parameters }: RequestContext): Proof {
    const access = this.access();
    return { run: access.run, proof: proofOf(access, parameters.get('challenge') ?? '') };
  }

  /** Writes the response itself, because `#sendJson` would mask the key and the pass. */
  #signIn({ response }: RequestContext): void {
    const { key, pass } = this.access();
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ key, pass } satisfies SignedIn));
  }

  async #upload({ request, parameters }: RequestContext, files: Files): Promise<FileRef | undefined> {
    const name = parameters.get('name');
    if (!name || name.length > MAX_NAME_LENGTH)
      throw new Problem(
        t(
          `Give the file a name of up to ${MAX_NAME_LENGTH} characters.`,
          `请提供文件名，最长 ${MAX_NAME_LENGTH} 个字符。`,
        ),
      );
    return files.stored(await storeFile(this.parts.home, name, await readBody(request, MAX_BYTES)));
  }

  #sendJson(response: ServerResponse, status: number, body: unknown): void {
    const json = JSON.stringify(body, (_, value: unknown) =>
      typeof value === 'string' ? this.parts.mask(value) : value,
    );
    response.writeHead(status, JSON_TYPE).end(json);
  }
}

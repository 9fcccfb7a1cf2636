// One server's sign-in with OAuth: a link, the address that comes back, and the tokens. It needs no chat.
// Each step is stored before the next begins, so a restart can finish what a killed gateway began.
import type { Address } from '../../../channels/contract.ts';
import type { McpServerConfig } from '../../../config/schema/mcp.ts';
import type { Core } from '../../../gateway/core.ts';
import { clipped } from '../../../i18n/format.ts';
import { Problem } from '../../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../../i18n/text.ts';
import { hashOf } from '../../../system/guard.ts';
import { CALLBACK_PATH, type Callback, callbackIn } from './address.ts';
import type { Listener } from './listener.ts';
import type { Entry, Grant, Pending, SignInStore } from './store.ts';

export const LINK_LIFE_MS = 30 * 60_000;

const DONE = t('Signed in. You can close this page.', '登录成功，可以关闭此页面了。');
const OTHER_ISSUER = t('The answer came from another login server.', '答复来自另一个登录服务器。');
const CANCELLED = t('The sign-in was cancelled.', '登录已取消。');
const MOVED = t(
  'It now names another login server, which would get your "oauth.clientSecret". If that is right, sign out first.',
  '它换了登录服务器，你的 "oauth.clientSecret" 会被发给新的那个。如果确认无误，请先退出登录。',
);

/** `fault` is plain text. `canRetry`: the same address may work if it is sent again. */
export interface SignInOutcome {
  chat?: Address;
  fault?: Text;
  canRetry?: boolean;
  /** Names a sign-in that succeeded. After a kill, that may be reported a second time. */
  key?: string;
}

export interface SignInDependencies extends Pick<Core, 'alarms' | 'ports' | 'mask' | 'log'> {
  signIns: SignInStore;
}

export class SignIn {
  readonly #settings: string;
  #moreScope: string[] = [];
  #listener: Listener | undefined;
  #beginning: Promise<Pending> | undefined;
  #finishing: Promise<SignInOutcome> | undefined;
  #isClosed = false;

  constructor(
    private readonly config: McpServerConfig,
    private readonly deps: SignInDependencies,
    private readonly onFinished: (outcome: SignInOutcome) => void,
  ) {
    this.#settings = hashOf(JSON.stringify([config.url, config.oauth.clientId]));
  }

  get grant(): Grant | undefined {
    return this.#entry?.grant;
  }

  /** Whether a link is open. */
  get isWaiting(): boolean {
    return this.#pending !== undefined;
  }

  /**
   * Resolves to the link to open. One that is still open is given again, so that asking twice does not end the first.
   * The old tokens stay in use until the new ones have come. Rejects with a `Problem`.
   */
  async begin(chat?: Address): Promise<{ link: string; deskLink: string }> {
    this.#beginning ??= this.#prepare().finally(() => {
      this.#beginning = undefined;
    });
    const pending = { ...(await this.#beginning), chat, expiresAt: Date.now() + LINK_LIFE_MS };
    if (this.#isClosed) throw new Problem(CANCELLED);
    this.#update({ pending });
    this.#expireAt(pending.expiresAt);
    return { link: pending.link, deskLink: `http://localhost:${pending.port}/${pending.state}` };
  }

  /** Undefined unless `state` shows that it answers the open link. The code is stored when this returns. Never rejects. */
  finish({ state, code, error, issuer }: Callback, chat?: Address): Promise<SignInOutcome> | undefined {
    const waiting = this.#pending;
    if (!waiting || state !== waiting.state || !(code ?? error)) return undefined;
    if (this.#finishing) return this.#finishing;
    const pending = { ...waiting, chat: chat ?? waiting.chat, code };
    const expected = pending.registration.metadata?.issuer;
    if (issuer && expected && issuer !== expected) return this.#end(pending, { fault: OTHER_ISSUER });
    if (!code) return this.#end(pending, { fault: this.#refusal(error ?? '') });
    this.#update({ pending });
    this.#finishing = this.#exchange(pending, code).finally(() => {
      this.#finishing = undefined;
    });
    return this.#finishing;
  }

  /** The tokens are deleted at once. Resolves to false if the login server did not confirm that it has ended them. */
  async signOut(): Promise<boolean> {
    const { grant } = this;
    this.#moreScope = [];
    this.#update({ grant: undefined, pending: undefined });
    this.#stopWaiting();
    return !grant || new (await import('./requests.ts')).LoginRequests(this.config).revoke(grant);
  }

  /** Does nothing if the owner has signed out, or in again, since `old` was read. */
  replaceGrant(old: Grant, grant: Grant | undefined): void {
    if (this.grant === old) this.#update({ grant });
  }

  /** The next link asks for this too, and for all that was granted before. */
  askForScope(scope: string): void {
    this.#moreScope = `${this.grant?.registration.scope ?? ''} ${scope}`.split(' ').filter(Boolean);
  }

  /** Takes up a stored sign-in. */
  resume(): void {
    const pending = this.#entry?.pending;
    if (!pending) return;
    this.#expireAt(pending.expiresAt);
    if (pending.isDone) void this.#end(pending, { grant: this.grant });
    else if (pending.code) void this.finish(pending);
    else if (this.isWaiting) void this.#listen(pending.port).catch(() => {});
  }

  close(): void {
    this.#isClosed = true;
    this.#stopWaiting();
  }

  get #entry(): Entry | undefined {
    const entry = this.deps.signIns.get(this.config.id);
    return entry?.settings === this.#settings ? entry : undefined;
  }

  get #pending(): Pending | undefined {
    const pending = this.#entry?.pending;
    return pending && pending.expiresAt > Date.now() ? pending : undefined;
  }

  #update(changes: Partial<Entry>): void {
    this.deps.signIns.set(this.config.id, { ...this.#entry, settings: this.#settings, ...changes });
  }

  async #prepare(): Promise<Pending> {
    await this.#finishing;
    const open = this.#pending;
    const granted = open?.registration.scope?.split(' ') ?? [];
    if (open && this.#moreScope.every((scope) => granted.includes(scope))) return open;
    const { LoginRequests, reasonOf } = await import('./requests.ts');
    const { callbackPort, clientSecret } = this.config.oauth;
    try {
      // A port that is taken only rules out the browser at this computer. Pasting still works.
      const port = await this.#listen(callbackPort ?? 0).catch((error) => callbackPort ?? Promise.reject(error));
      const requests = new LoginRequests(this.config);
      const registration = await requests.register(port, this.#moreScope);
      if (clientSecret && this.grant && this.grant.registration.issuer !== registration.issuer)
        throw new Problem(MOVED);
      return { ...(await requests.link(registration, port)), registration, port, expiresAt: 0 };
    } catch (error) {
      this.#stopWaiting();
      throw error instanceof Problem ? error : new Problem(this.#shown(reasonOf(error)));
    }
  }

  async #exchange(pending: Pending, code: string): Promise<SignInOutcome> {
    const { LoginRequests, isFinal, reasonOf } = await import('./requests.ts');
    const outcome = await new LoginRequests(this.config).exchange(pending, code).then(
      (grant) => ({ grant }),
      (error: unknown) => ({ fault: this.#shown(reasonOf(error)), canRetry: !isFinal(error) }),
    );
    if (this.#entry?.pending?.state !== pending.state) return { fault: CANCELLED };
    return this.#end(pending, outcome);
  }

  async #end(pending: Pending, { grant, ...rest }: SignInOutcome & { grant?: Grant }): Promise<SignInOutcome> {
    const outcome = { ...rest, chat: pending.chat, key: grant && `mcp-sign-in:${hashOf(pending.state)}` };
    if (grant) this.#update({ grant, pending: { ...pending, code: undefined, isDone: true } });
    try {
      this.onFinished(outcome);
    } catch (error) {
      this.deps.log.error({ err: error }, 'the outcome of a sign-in could not be told');
    }
    // Only now, so that the next start tells the outcome if a kill has come first.
    this.#update({ pending: rest.canRetry ? { ...pending, code: undefined } : undefined });
    if (!rest.canRetry) this.#stopWaiting();
    return outcome;
  }

  async #listen(port: number): Promise<number> {
    const { listen } = await import('./listener.ts');
    this.#listener?.close();
    this.#listener = undefined;
    this.#listener = await listen(port, this.deps.ports, (path) => {
      const pending = this.#pending;
      if (pending && path === `/${pending.state}`) return pending.link;
      const callback = path.startsWith(CALLBACK_PATH) ? callbackIn(path) : undefined;
      return callback && this.finish(callback)?.then(({ fault }) => fault ?? DONE);
    });
    const { port: bound } = this.#listener;
    if (this.#isClosed) this.#stopWaiting();
    return bound;
  }

  #expireAt(at: number): void {
    this.deps.alarms.set(`mcp-sign-in:${this.config.id}`, at, () => {
      if (this.#finishing) return;
      this.#update({ pending: undefined });
      this.#stopWaiting();
    });
  }

  #stopWaiting(): void {
    this.deps.alarms.cancel(`mcp-sign-in:${this.config.id}`);
    this.#listener?.close();
    this.#listener = undefined;
  }

  #refusal(error: string): Text {
    return error === 'access_denied'
      ? t('Access was denied on the login page.', '在登录页面上拒绝了授权。')
      : this.#shown(error);
  }

  #shown(reason: string): Text {
    return verbatim(clipped(this.deps.mask(reason), 200));
  }
}

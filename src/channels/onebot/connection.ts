// The link to the OneBot client, and the state of the QQ account behind it. The two fail separately.

import { z } from 'zod';
import type { OnebotConfig } from '../../config/schema/channels/onebot.ts';
import { LOOPBACK } from '../../system/http.ts';
import { parseJson } from '../../system/json.ts';
import { type ChannelHost, SendError } from '../contract.ts';
import { type Link, LinkRefused, openLink } from '../kit/link.ts';
import { LinkDown, stayConnected } from '../kit/reconnect.ts';
import { Actions, type Call, DEADLINE_MS } from './actions.ts';
import { LOGGED_OUT, NOT_CONNECTED, ONEBOT, Refusal, TOKEN_NEEDED, TOKEN_REFUSED } from './errors.ts';
import * as payloads from './payloads.ts';

const BEAT_MS = 30_000;
/** Files come as base64 in one frame. */
const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const BAD_TOKEN = 1403;

type Listener = (event: payloads.Message | payloads.Notice) => void;

export class Connection {
  #actions: Actions | undefined;
  /** Set once the client has answered on this link. */
  #ready: { up(): void; online: boolean } | undefined;

  constructor(
    private readonly config: OnebotConfig,
    private readonly host: Pick<ChannelHost, 'report' | 'log'>,
  ) {}

  readonly call: Call = (...action) =>
    this.#actions?.call(...action) ?? Promise.reject(new SendError('retry', NOT_CONNECTED));

  /** For what needs the account. While that is logged out it fails with `sign-in`, so the core holds it. */
  readonly callAsAccount: Call = async (...action) => {
    if (!this.#ready) throw new SendError('retry', NOT_CONNECTED);
    this.#requireAccount();
    try {
      return await this.call(...action);
    } catch (error) {
      // A refusal can be the first sign of a logout.
      if (error instanceof Refusal) await this.#checkAccount();
      this.#requireAccount();
      throw error;
    }
  };

  /** `onMessage` must not wait for anything: the loop that calls it also reads the answers to actions. */
  run(signal: AbortSignal, onMessage: Listener, onOpen?: () => void): Promise<void> {
    return stayConnected(this.host, signal, async (up) => {
      const link = await this.#open(signal);
      const actions = new Actions(link);
      this.#actions = actions;
      let failure: unknown;
      this.#greet(link, actions, up).catch((error: unknown) => {
        failure = error;
        link.close();
      });
      try {
        onOpen?.();
        for await (const frame of link.frames) this.#read(frame, actions, onMessage);
        if (failure) throw failure;
      } finally {
        this.#actions = undefined;
        this.#ready = undefined;
        actions.abandon();
      }
    });
  }

  async #open(signal: AbortSignal): Promise<Link> {
    const { url, token, proxy } = this.config;
    if (!token && !LOOPBACK.test(new URL(url).hostname)) throw new LinkDown(TOKEN_NEEDED, Number.POSITIVE_INFINITY);
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    try {
      return await openLink({ name: ONEBOT, proxy }, url, { signal, headers, maxFrameBytes: MAX_FRAME_BYTES });
    } catch (error) {
      const unauthorised = error instanceof LinkRefused && [401, 403].includes(error.status);
      throw unauthorised ? new SendError('sign-in', TOKEN_REFUSED) : error;
    }
  }

  /** An open socket proves nothing: NapCat opens one for a wrong token too. */
  async #greet(link: Link, actions: Actions, up: () => void): Promise<void> {
    await actions.call('get_login_info', {}, z.object({ user_id: payloads.id }), DEADLINE_MS.lookUp);
    const online = await this.#isOnline();
    if (this.#actions !== actions) return;
    this.#ready = { up, online: true };
    this.#setOnline(online ?? true);
    // The client's own heartbeat can be turned off, so it is asked.
    link.heartbeat(BEAT_MS, () => void this.#checkAccount());
  }

  #read(frame: Buffer, actions: Actions, onMessage: Listener): void {
    const json = parseJson(frame.toString());
    const answer = payloads.answer.safeParse(json).data;
    if (answer?.retcode === BAD_TOKEN && !answer.echo) throw new SendError('sign-in', TOKEN_REFUSED);
    const event = payloads.event.safeParse(json).data;
    if (answer) actions.settle(answer);
    else if (!event) this.host.log.warn({ bytes: frame.length }, 'skipped a malformed frame');
    else if (event.post_type === 'meta_event') this.#setOnline(event.status?.online);
    else if (event.post_type === 'notice' && event.notice_type === 'bot_offline') this.#setOnline(false);
    else if (event.post_type === 'notice') onMessage(event);
    else if (event.post_type === 'message') {
      this.#setOnline(true);
      onMessage(event);
    }
  }

  /** Nothing if the client does not say. */
  async #isOnline(): Promise<boolean | null | undefined> {
    return (await this.call('get_status', {}, payloads.status, DEADLINE_MS.lookUp).catch(() => undefined))?.online;
  }

  async #checkAccount(): Promise<void> {
    this.#setOnline(await this.#isOnline());
  }

  /** The link stays open through a logout: nothing is replayed, so the first message after the login must find it. */
  #setOnline(online: boolean | null | undefined): void {
    if (!this.#ready || typeof online !== 'boolean') return;
    this.#ready.online = online;
    if (online) this.#ready.up();
    else this.host.report({ state: 'down', reason: LOGGED_OUT });
  }

  #requireAccount(): void {
    if (this.#ready?.online === false) throw new SendError('sign-in', LOGGED_OUT);
  }
}

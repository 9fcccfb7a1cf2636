// The one socket, which carries everything: WeCom's callbacks, and our requests with their acknowledgements.

import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { WecomConfig } from '../../config/schema/channels/wecom.ts';
import { t } from '../../i18n/text.ts';
import { parseJson } from '../../system/json.ts';
import { SendError } from '../contract.ts';
import { TimedOut } from '../kit/errors.ts';
import { type Link, openLink } from '../kit/link.ts';
import { evicted, isFinal, NOT_SUBSCRIBED, refusalOf, WECOM, wrongCredentials } from './errors.ts';

const ROOT = 'https://openws.work.weixin.qq.com';
const PING_EVERY_MS = 30_000;
const ACK_WITHIN_MS = 15_000;
const OFFLINE = t('There is no connection to WeCom.', '目前没有连上企业微信。');

const frameSchema = z.object({
  cmd: z.string().nullish(),
  headers: z.object({ req_id: z.string() }).catch({ req_id: '' }),
  errcode: z.number().optional(),
  errmsg: z.string().catch(''),
  body: z.unknown().optional(),
});
const eviction = z.object({ event: z.object({ eventtype: z.literal('disconnected_event') }) });

type Frame = z.output<typeof frameSchema>;

interface Listener {
  subscribed(): void;
  /** `requestId` is what a reply to it has to carry. */
  callback(body: unknown, requestId: string): Promise<void>;
}

export function openSocket({ apiRoot = ROOT, proxy }: WecomConfig, signal: AbortSignal): Promise<Link> {
  return openLink({ name: WECOM, proxy }, apiRoot.replace(/^http/i, 'ws'), { signal });
}

export class Connection {
  #session: Session | undefined;
  readonly #lastRequestById = new Map<string, Promise<unknown>>();

  constructor(
    private readonly config: WecomConfig,
    private readonly log: Logger,
  ) {}

  /** Lasts as long as one link. */
  async connect(listener: Listener, signal: AbortSignal): Promise<void> {
    const { botId, secret } = this.config;
    const link = await openSocket(this.config, signal);
    const session = new Session(link);
    session
      .request('aibot_subscribe', { bot_id: botId, secret }, randomUUID())
      .then(() => {
        this.#session = session;
        link.heartbeat(PING_EVERY_MS, () => void session.request('ping', undefined, randomUUID()).catch(() => {}));
        listener.subscribed();
      })
      .catch((error: unknown) => session.end(isFinal(error) ? wrongCredentials(error) : error));
    try {
      for await (const data of link.frames) await this.#read(data, session, listener);
    } catch (error) {
      throw session.failure ?? error;
    } finally {
      this.#session = undefined;
      session.end();
    }
    if (session.failure) throw session.failure;
  }

  /** Resolves to the body of WeCom's acknowledgement. That names only `requestId`, so requests that share one take turns. */
  request(command: string, body: object, requestId: string = randomUUID()): Promise<unknown> {
    const send = (): Promise<unknown> =>
      this.#session?.request(command, body, requestId) ?? Promise.reject(new SendError('retry', OFFLINE));
    const answer = this.#lastRequestById.get(requestId)?.then(send, send) ?? send();
    this.#lastRequestById.set(requestId, answer);
    return answer.finally(() => {
      if (this.#lastRequestById.get(requestId) === answer) this.#lastRequestById.delete(requestId);
    });
  }

  async #read(data: Buffer, session: Session, listener: Listener): Promise<void> {
    const frame = frameSchema.safeParse(parseJson(data.toString())).data;
    if (frame?.cmd && eviction.safeParse(frame.body).success) session.end(evicted());
    else if (frame?.cmd) await listener.callback(frame.body, frame.headers.req_id);
    else if (frame?.errcode !== undefined) session.acknowledged(frame, frame.errcode);
    else this.log.warn('a malformed frame was skipped');
  }
}

/** The requests that are in flight on one link. */
class Session {
  /** Why this side ended the link. */
  failure: unknown;
  readonly #waiting = new Map<string, Waiting>();

  constructor(private readonly link: Link) {}

  async request(cmd: string, body: object | undefined, requestId: string): Promise<unknown> {
    this.link.send(JSON.stringify({ cmd, headers: { req_id: requestId }, body }));
    // The link goes too, or a late acknowledgement could pass for that of the next request under this id.
    const timer = setTimeout(() => this.end(new TimedOut(WECOM)), ACK_WITHIN_MS);
    try {
      return await new Promise((resolve, reject) => this.#waiting.set(requestId, { resolve, reject }));
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(requestId);
    }
  }

  acknowledged({ headers, errmsg, body }: Frame, code: number): void {
    const waiting = this.#waiting.get(headers.req_id);
    if (code === 0) waiting?.resolve(body);
    else waiting?.reject(refusalOf(code, errmsg));
    if (code === NOT_SUBSCRIBED) this.end(refusalOf(code, errmsg));
  }

  end(failure?: unknown): void {
    this.failure ??= failure;
    this.link.close();
    const unanswered = new SendError('retry', OFFLINE);
    unanswered.mayHaveArrived = true;
    for (const { reject } of this.#waiting.values()) reject(unanswered);
  }
}

interface Waiting {
  resolve(body: unknown): void;
  reject(error: SendError): void;
}

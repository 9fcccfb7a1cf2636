// Every call that carries the bot's token goes through here.
import type { z } from 'zod';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { type Text, t } from '../../../i18n/text.ts';
import { VERSION } from '../../../system/package.ts';
import { SendError } from '../../contract.ts';
import { type RequestOptions, type Route, request } from '../../kit/request.ts';
import { type Hosts, hostsOf } from './hosts.ts';
import { bodyOf, postHeaders, Refusal, routeOf, STALE_TOKEN } from './wire.ts';

/** The `Date` header drops the milliseconds, and is a moment old when it arrives. */
const DATE_STEP_MS = 1000;

const NO_LOGIN = t(
  'WeChat is not logged in. Run "nodgate login wechat" and scan the code.',
  '微信尚未登录。请运行“nodgate login wechat”并扫码。',
);
const TIMED_OUT = t('The WeChat session has timed out. Reconnecting.', '微信会话已超时，正在重新连接。');

/** WeChat does not accept the token now. It may again after `msg/notifystart`, unless the account was bound elsewhere. */
export class StaleSession extends SendError {
  constructor() {
    super('retry', TIMED_OUT);
  }
}

export class Api {
  readonly hosts: Hosts;
  readonly route: Route;
  /** Why nothing should be sent. Only the poll changes it, since any other call can be refused in a healthy session. */
  signedOut: Text | undefined;
  #skewMs = 0;

  constructor(private readonly config: WechatConfig) {
    this.hosts = hostsOf(config);
    this.route = routeOf(config);
    this.signedOut = config.token ? undefined : NO_LOGIN;
  }

  get hasToken(): boolean {
    return !!this.config.token;
  }

  /** The time by Tencent's clock, which stamps people's messages. */
  now(): number {
    return Date.now() + this.#skewMs;
  }

  async call<Body>(
    method: string,
    fields: object,
    schema: z.ZodType<Body>,
    options: Pick<RequestOptions, 'deadlineMs' | 'signal'> = {},
  ): Promise<Body> {
    if (!this.hasToken) throw new SendError('sign-in', NO_LOGIN);
    const { token, channelVersion } = this.config;
    // The server reads the first three numbers as a version of Tencent's own client.
    const base_info = { channel_version: `${channelVersion}/nodgate-${VERSION}`, bot_agent: `Nodgate/${VERSION}` };
    const answer = await request(this.route, `${this.hosts.api}/ilink/bot/${method}`, {
      ...options,
      headers: { ...postHeaders(this.config), Authorization: `Bearer ${token}` },
      json: { ...fields, base_info },
    });
    this.#setClock(Date.parse(answer.headers.get('date') ?? ''));
    try {
      return bodyOf(answer, schema);
    } catch (error) {
      const isStale = answer.status === 401 || (error instanceof Refusal && error.code === STALE_TOKEN);
      throw isStale ? new StaleSession() : error;
    }
  }

  /**
   * This machine's clock is more precise, so it is used while it agrees with Tencent's. Otherwise the estimate is on
   * the late side, so that a `y` sent before a card does not approve it.
   */
  #setClock(date: number): void {
    if (Number.isNaN(date)) return;
    const ahead = Date.now() - date;
    this.#skewMs = ahead >= 0 && ahead < 2 * DATE_STEP_MS ? 0 : DATE_STEP_MS - ahead;
  }
}

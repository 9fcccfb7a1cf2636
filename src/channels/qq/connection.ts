// The event socket. Its place in the stream is stored only after each event is, so a restart resumes and loses nothing.
import { z } from 'zod';
import { type Text, t } from '../../i18n/text.ts';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';
import { type Link, LinkClosed, openLink } from '../kit/link.ts';
import { LinkDown } from '../kit/reconnect.ts';
import type { Api } from './api.ts';
import type { Dispatch } from './payloads.ts';

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalidSession: 9, hello: 10 };
/** Private and group messages, and button presses. */
const INTENTS = (1 << 25) | (1 << 26);
const BAD_TOKEN = 4004;
const TOO_FAST = 4008;
const ROUTINE_TIMEOUT = 4009;

const SESSION_OVER = t('QQ ended the session. Starting a new one.', 'QQ 结束了会话，正在重新建立。');
const SLOW_DOWN = t('QQ asks the bot to wait a minute.', 'QQ 要求机器人等待一分钟再连接。');
const NOT_UNDERSTOOD = t(
  'QQ did not accept how Nodgate connects. Update Nodgate',
  'QQ 不接受当前的连接方式。请升级 Nodgate',
);
/** Close codes after which reconnecting does not help. */
const FINAL = new Map<number, Text>([
  ...[4001, 4002, 4010, 4011, 4012, 4013].map((code) => [code, NOT_UNDERSTOOD] as const),
  [
    4014,
    t(
      'The bot may not receive messages or presses. Allow them at q.qq.com',
      '机器人无权接收消息或按钮事件。请到 q.qq.com 开通',
    ),
  ],
  [
    4914,
    t(
      'The bot may only use the sandbox. Publish it, or set apiRoot',
      '机器人只能连接沙箱环境。请将它上线或设置 apiRoot',
    ),
  ],
  [4915, t('QQ has banned the bot. Appeal at q.qq.com', '机器人已被 QQ 封禁。请到 q.qq.com 申诉')],
]);

const frameShape = z.object({
  op: z.number(),
  d: z.unknown().optional(),
  s: z.number().nullish(),
  t: z.string().nullish(),
  id: z.string().optional().catch(undefined),
});
const hello = z.object({ heartbeat_interval: z.number().positive() });
const ready = z.object({ session_id: z.string() });
const resumePoint = ready.extend({ seq: z.number() });

type Frame = z.output<typeof frameShape>;
type ResumePoint = z.output<typeof resumePoint>;

export class Connection {
  /** Kept while it works, since asking for it is rate-limited. */
  #url: string | undefined;

  constructor(
    private readonly api: Api,
    private readonly host: Pick<ChannelHost, 'state' | 'log'>,
    private readonly stateKey: string,
    private readonly take: (event: Dispatch) => Promise<void>,
  ) {}

  /** Lasts as long as one connection, and calls `up` once events can arrive. */
  async connect(signal: AbortSignal, up: () => void): Promise<void> {
    const { api } = this;
    const url = this.#url ?? (await api.call('/gateway', z.object({ url: z.string() }), { signal })).url;
    this.#url = undefined;
    const token = `QQBot ${await api.token.get()}`;
    const link = await openLink(api.route, api.requireOwn(url), { signal });
    try {
      await this.#listen(link, token, () => {
        this.#url = url;
        up();
      });
    } catch (error) {
      if (!(error instanceof LinkClosed)) throw error;
      if (error.code !== ROUTINE_TIMEOUT) throw this.#afterClose(error);
    }
  }

  async #listen(link: Link, token: string, up: () => void): Promise<void> {
    const send = (op: number, d: unknown): void => link.send(JSON.stringify({ op, d }));
    let beatMs = 30_000;
    for await (const bytes of link.frames) {
      const frame = frameShape.safeParse(parseJson(bytes.toString())).data;
      if (!frame) this.host.log.warn('skipped a malformed frame');
      else if (frame.op === OP.reconnect) return;
      else if (frame.op === OP.invalidSession) {
        this.#resumePoint = undefined;
        throw new LinkDown(SESSION_OVER, 3000);
      } else if (frame.op === OP.hello) {
        beatMs = hello.safeParse(frame.d).data?.heartbeat_interval ?? beatMs;
        if (this.#resumePoint) send(OP.resume, { token, ...this.#resumePoint });
        else send(OP.identify, { token, intents: INTENTS, shard: [0, 1] });
      } else if (frame.op === OP.dispatch) {
        await this.#dispatch(frame);
        if (frame.t !== 'READY' && frame.t !== 'RESUMED') continue;
        // Started only now: answered heartbeats would keep alive a connection that never became ready.
        link.heartbeat(beatMs, () => send(OP.heartbeat, this.#resumePoint?.seq ?? null));
        up();
      }
    }
  }

  async #dispatch({ t: name, id, d: data, s: seq }: Frame): Promise<void> {
    if (name === 'READY')
      this.#resumePoint = resumePoint.safeParse({ ...ready.safeParse(data).data, seq: seq ?? 0 }).data;
    else await this.take({ name: name ?? '', id, data });
    const stored = this.#resumePoint;
    if (stored && seq && seq > stored.seq) this.#resumePoint = { ...stored, seq };
  }

  #afterClose(closed: LinkClosed): Error {
    const { code } = closed;
    const final = FINAL.get(code);
    if (final) {
      const text = t(`${final.en}, then restart Nodgate (${code}).`, `${final.zh}，然后重启 Nodgate（${code}）。`);
      return new LinkDown(text, Number.POSITIVE_INFINITY);
    }
    if (code === TOO_FAST) return new LinkDown(SLOW_DOWN, 60_000);
    if (code === BAD_TOKEN) this.api.token.forget();
    if (code === 4006 || code === 4007 || (code >= 4900 && code <= 4913)) this.#resumePoint = undefined;
    return closed;
  }

  get #resumePoint(): ResumePoint | undefined {
    return resumePoint.safeParse(parseJson(this.host.state.get(this.stateKey) ?? '')).data;
  }

  set #resumePoint(value: ResumePoint | undefined) {
    this.host.state.set(this.stateKey, value ? JSON.stringify(value) : '');
  }
}

// One connection to Discord's gateway. The socket of discord.js is not used: it takes no proxy, reconnects
// without backing off, and counts an event as received before anyone has stored it.

import type { Logger } from 'pino';
import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { parseJson } from '../../system/json.ts';
import { untrustedAddress } from '../kit/errors.ts';
import { type Link, LinkClosed, openLink } from '../kit/link.ts';
import type { Api } from './api.ts';
import { DISCORD, finalClose } from './errors.ts';
import type { Intake } from './intake.ts';
import { type Sessions, startLimitSchema } from './sessions.ts';

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalidSession: 9, hello: 10 };
const CLOSES_THAT_END_A_SESSION = [4003, 4007, 4009];
const READY_WITHIN_MS = 30_000;

const gatewaySchema = z.object({ url: z.string(), session_start_limit: startLimitSchema });
const helloSchema = z.object({ heartbeat_interval: z.number().positive().max(600_000) });
const frameSchema = z.object({
  op: z.number(),
  d: z.unknown().optional(),
  s: z.number().nullish(),
  t: z.string().nullish(),
});
type Frame = z.output<typeof frameSchema>;

interface Dependencies {
  api: Api;
  sessions: Sessions;
  intake: Intake;
  log: Logger;
}

/** Lasts as long as the link, as `stayConnected` expects. */
export async function connect(deps: Dependencies, signal: AbortSignal, up: () => void): Promise<void> {
  const { api, sessions } = deps;
  const address = await addressFor(deps);
  const link = await openLink(api.route, address, { signal }).catch((error: unknown) => {
    // The session's own host may be gone, and the common one can resume it too.
    sessions.update({ url: undefined });
    throw error;
  });
  try {
    await new Connection(deps, link, up).run();
  } catch (error) {
    if (!(error instanceof LinkClosed)) throw error;
    const final = finalClose(error.code);
    if (final || CLOSES_THAT_END_A_SESSION.includes(error.code)) sessions.forget();
    throw final ?? error;
  }
}

async function addressFor({ api, sessions }: Dependencies): Promise<string> {
  let url = sessions.current?.url;
  if (!url || !api.isOwn(url)) {
    const gateway = await api.request(gatewaySchema, 'get', '/gateway/bot');
    if (!sessions.current) sessions.checkStartLimit(gateway.session_start_limit);
    // The token is about to be sent there.
    if (!api.isOwn(gateway.url)) throw untrustedAddress(DISCORD, 'retry');
    url = gateway.url;
  }
  return new URL('?v=10&encoding=json', url).href;
}

class Connection {
  /**
   * Events are stored in order, apart from the read loop, so that a slow one delays no heartbeat or answer to a press.
   */
  #storing = Promise.resolve();
  #failure: unknown;
  #sessionIsOver = false;
  #readyTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: Dependencies,
    private readonly link: Link,
    private readonly up: () => void,
  ) {}

  async run(): Promise<void> {
    this.#expectSession();
    try {
      for await (const data of this.link.frames) {
        const frame = frameSchema.safeParse(parseJson(data.toString())).data;
        if (frame) this.#take(frame);
        else this.#malformed();
      }
    } finally {
      clearTimeout(this.#readyTimer);
      await this.#storing;
      if (this.#sessionIsOver) this.deps.sessions.forget();
    }
    if (this.#failure) throw this.#failure;
  }

  #take({ op, d: data, s: seq, t: name }: Frame): void {
    if (op === OP.hello) this.#greet(data);
    else if (op === OP.heartbeat) this.#beat();
    else if (op === OP.dispatch) name && seq ? this.#dispatch(name, data, seq) : this.#malformed();
    else if (op === OP.reconnect || op === OP.invalidSession) {
      this.#sessionIsOver = op === OP.invalidSession && data !== true;
      this.link.close();
    }
  }

  #greet(data: unknown): void {
    const { sessions } = this.deps;
    const hello = helloSchema.safeParse(data).data;
    if (!hello) return void this.#malformed();
    this.link.heartbeat(hello.heartbeat_interval, () => this.#beat());
    const session = sessions.current;
    if (session) this.#send(OP.resume, sessions.resume(session));
    else this.#send(OP.identify, sessions.identify());
  }

  #dispatch(name: string, data: unknown, seq: number): void {
    const { intake, sessions } = this.deps;
    const isReady = name === 'READY' || name === 'RESUMED';
    if (isReady) clearTimeout(this.#readyTimer);
    const store = intake.take(name, data);
    this.#storing = this.#storing
      .then(async () => {
        // After a failure nothing more is stored, so that the resume replays it all in order.
        if (this.#failure) return;
        await store();
        sessions.update({ seq });
        if (isReady) this.up();
      })
      .catch((error: unknown) => this.#fail(error));
  }

  /** Heartbeats are answered even on a link that never gets a session. */
  #expectSession(): void {
    const text = t('Discord did not start a session in time.', 'Discord 没有及时建立会话。');
    this.#readyTimer = setTimeout(() => this.#fail(new Problem(text)), READY_WITHIN_MS);
  }

  #beat(): void {
    this.#send(OP.heartbeat, this.deps.sessions.current?.seq ?? null);
  }

  #send(op: number, data: unknown): void {
    this.link.send(JSON.stringify({ op, d: data }));
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.link.close();
  }

  #malformed(): void {
    this.deps.log.warn('skipped a malformed frame');
  }
}

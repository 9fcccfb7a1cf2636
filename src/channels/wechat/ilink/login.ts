// Binds a bot to the WeChat account that scans a QR code.

import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { SendError } from '../../contract.ts';
import { untrustedAddress } from '../../kit/errors.ts';
import { request } from '../../kit/request.ts';
import type { Credentials, LoginScreen } from '../../setup-contract.ts';
import { type Hosts, hostsOf, isTencents } from './hosts.ts';
import { appHeaders, bodyOf, postHeaders, routeOf } from './wire.ts';

const MAX_CODES = 3;
const LOGIN_TIMEOUT_MS = 8 * 60_000;
const POLL_DEADLINE_MS = 35_000;
const POLL_GAP_MS = 1000;

const SCAN = t('Scan this with WeChat. Whoever scans it becomes an owner.', '请用微信扫码。扫码的人将成为所有者。');
const SCANNED = t('Scanned. Confirm on your phone.', '已扫码，请在手机上确认。');
const PIN = t('Type the digits that your phone shows: ', '请输入手机上显示的数字：');
const WRONG_PIN = t('Those digits are not right. Try again: ', '数字不正确，请重新输入：');
const EXPIRED = t('The QR code has expired.', '二维码已过期。');
const BLOCKED = t('The digits were wrong too many times.', '数字输错次数过多。');
const GAVE_UP = t(
  'The login was not completed. Run "nodgate login wechat" to try again.',
  '登录没有完成。请重新运行“nodgate login wechat”。',
);
const NO_TOKEN = t(
  'WeChat gave no token. Unbind the bot in WeChat, then run "nodgate login wechat" again.',
  '微信没有返回令牌。请先在微信里解绑机器人，再重新运行“nodgate login wechat”。',
);

const text = z.string().nullish();
const qrCode = z.object({ qrcode: z.string().min(1), qrcode_img_content: z.string().min(1) });
const progress = z.object({
  status: z.string().default('wait'),
  redirect_host: text,
  bot_token: text,
  ilink_bot_id: text,
  ilink_user_id: text,
  baseurl: text,
});

type Progress = z.output<typeof progress>;

export class IlinkLogin {
  readonly #hosts: Hosts;
  readonly #giveUpAt = Date.now() + LOGIN_TIMEOUT_MS;

  constructor(
    private readonly config: WechatConfig,
    private readonly screen: LoginScreen,
  ) {
    this.#hosts = hostsOf(config);
  }

  /** Resolves to nothing if the token in the config is still bound. */
  async run(): Promise<Credentials | undefined> {
    for (let codes = 0; codes < MAX_CODES; codes++) {
      const { qrcode, qrcode_img_content } = await this.#newCode();
      this.screen.showCode(qrcode_img_content, SCAN);
      const end = await this.#follow(qrcode);
      if (end.status === 'binded_redirect' && this.config.token) return undefined;
      if (end.status === 'binded_redirect' || end.status === 'confirmed') return this.#credentialsIn(end);
      this.screen.say(end.status === 'expired' ? EXPIRED : BLOCKED);
    }
    throw new Problem(GAVE_UP);
  }

  async #newCode(): Promise<z.output<typeof qrCode>> {
    const { config } = this;
    const answer = await request(routeOf(config), `${this.#hosts.api}/ilink/bot/get_bot_qrcode?bot_type=3`, {
      headers: postHeaders(config),
      json: { local_token_list: config.token ? [config.token] : [] },
    });
    return bodyOf(answer, qrCode);
  }

  /** Follows one QR code to its last status. */
  async #follow(qrcode: string): Promise<Progress> {
    let root = this.#hosts.api;
    let pin: string | undefined;
    let scanned = false;
    while (Date.now() < this.#giveUpAt) {
      this.screen.signal?.throwIfAborted();
      const now = await this.#progress(root, { qrcode, ...(pin && { verify_code: pin }) });
      if (['confirmed', 'binded_redirect', 'expired', 'verify_code_blocked'].includes(now.status)) return now;
      if (now.status.includes('need_verifycode')) {
        pin = await this.#askForPin(pin !== undefined);
        continue;
      }
      if (now.status === 'scaned_but_redirect' && now.redirect_host) root = this.#rootAt(now.redirect_host);
      if (now.status === 'scaned') {
        if (!scanned) this.screen.say(SCANNED);
        [scanned, pin] = [true, undefined];
      }
      await sleep(POLL_GAP_MS);
    }
    throw new Problem(GAVE_UP);
  }

  async #progress(root: string, query: Record<string, string>): Promise<Progress> {
    const address = `${root}/ilink/bot/get_qrcode_status?${new URLSearchParams(query)}`;
    const ask = { headers: appHeaders(this.config), deadlineMs: POLL_DEADLINE_MS };
    try {
      return bodyOf(await request(routeOf(this.config), address, ask), progress);
    } catch (error) {
      if (error instanceof SendError && error.failure === 'retry') return { status: 'wait' };
      throw error;
    }
  }

  /** Input that is not all digits is not sent, since Tencent allows only a few tries. */
  async #askForPin(wasWrong: boolean): Promise<string> {
    const typed = (await this.screen.ask(wasWrong ? WRONG_PIN : PIN)).normalize('NFKC').replace(/\s/g, '');
    return /^\d+$/.test(typed) ? typed : this.#askForPin(true);
  }

  #rootAt(host: string): string {
    const configured = [this.#hosts.api, this.#hosts.cdn].map((root) => new URL(root)).find((url) => url.host === host);
    const root = configured?.origin ?? `https://${host}`;
    if (!this.#hosts.isOwn(root)) throw untrustedAddress(routeOf(this.config).name, 'permanent');
    return root;
  }

  #credentialsIn({ bot_token, ilink_bot_id, ilink_user_id, baseurl }: Progress): Credentials {
    if (!bot_token) throw new Problem(NO_TOKEN);
    // The token is kept whatever `baseurl` is. It goes to no foreign address, and a relay in the config stays.
    const movesApi = baseurl && this.#hosts.isOwn(baseurl) && isTencents(baseurl) === isTencents(this.#hosts.api);
    return {
      settings: { token: bot_token, botId: ilink_bot_id || undefined, ...(movesApi && { apiRoot: baseurl }) },
      owner: ilink_user_id || undefined,
    };
  }
}

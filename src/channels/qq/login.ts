// Makes or binds a QQ bot for whoever scans a QR code. QQ encrypts the bot's secret with a key that we make.
import { createDecipheriv, randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { refused, unexpectedResponse } from '../kit/errors.ts';
import { request } from '../kit/request.ts';
import { type Scan, waitForScan } from '../kit/scan.ts';
import type { Credentials, LoginScreen } from '../setup-contract.ts';
import { QQ } from './errors.ts';

const PORTAL = 'https://q.qq.com';
const POLL_GAP_MS = 2000;
/** QQ does not say how long a code lasts, only that it has expired. */
const LONGEST_WAIT_MS = 600_000;
const STATUS = { done: 2, expired: 3 };
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

const SCAN = t(
  'Scan this with QQ to make the bot. Whoever scans it becomes an owner.',
  '请用手机 QQ 扫码创建机器人。扫码的人将成为所有者。',
);
const UNREADABLE = t(
  'The keys that QQ sent could not be read. Scan again, or copy the AppID and AppSecret from q.qq.com into "nodgate init".',
  '无法读取 QQ 发来的凭据。请重新扫码，或到 q.qq.com 复制 AppID 和 AppSecret，在“nodgate init”里填写。',
);

const outcome = z.object({ retcode: z.number(), msg: z.string().catch(''), data: z.unknown().optional() });
const task = z.object({ task_id: z.string().min(1) });
const progress = z.object({
  status: z.number().catch(0),
  bot_appid: z.union([z.string(), z.number()]).nullish(),
  bot_encrypt_secret: z.string().nullish(),
  user_openid: z.string().nullish(),
});

export function loginToQq(config: QqConfig, screen: LoginScreen, gapMs = POLL_GAP_MS): Promise<Credentials> {
  return waitForScan('qq', screen, () => begin(config, screen, gapMs));
}

async function begin({ loginRoot = PORTAL, proxy }: QqConfig, screen: LoginScreen, gapMs: number): Promise<Scan> {
  const post = async <Result>(path: string, json: object, shape: z.ZodType<Result>): Promise<Result> => {
    const answer = await request({ name: QQ, proxy }, `${loginRoot}/lite/${path}`, { json, signal: screen.signal });
    const body = outcome.safeParse(answer.json()).data;
    if (body?.retcode && answer.status === 200) throw new Problem(refused(QQ, `${body.retcode} ${body.msg}`));
    const result = shape.safeParse(body?.data);
    if (!result.success) throw unexpectedResponse(QQ, answer.status);
    return result.data;
  };

  const key = randomBytes(32);
  const { task_id } = await post('create_bind_task', { key: key.toString('base64') }, task);
  // The path is QQ's for every program. `source` names a partner of Tencent's, and anyone else leaves it empty.
  const query = new URLSearchParams({ task_id, source: '', _wv: '2' });
  screen.showCode(`${PORTAL}/qqbot/openclaw/connect.html?${query}`, SCAN);
  return {
    gapMs,
    expiresAt: Date.now() + LONGEST_WAIT_MS,
    async poll() {
      const { status, bot_appid, bot_encrypt_secret, user_openid } = await post(
        'poll_bind_result',
        { task_id },
        progress,
      );
      if (status !== STATUS.done) return status === STATUS.expired ? 'expired' : 'waiting';
      const secret = bot_encrypt_secret && decrypted(Buffer.from(bot_encrypt_secret, 'base64'), key);
      if (!bot_appid || !secret) throw new Problem(UNREADABLE);
      return { settings: { appId: String(bot_appid), secret }, owner: user_openid || undefined };
    },
  };
}

function decrypted(sealed: Buffer, key: Buffer): string | undefined {
  try {
    const cipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    cipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
  } catch {
    return undefined;
  }
}

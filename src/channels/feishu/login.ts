// Makes a Feishu or Lark app for whoever scans a QR code. It is OAuth's device flow, as Feishu's SDK documents it.
import { gzipSync } from 'node:zlib';
import { z } from 'zod';
import type { FeishuConfig } from '../../config/schema/channels/feishu.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { refused, unexpectedResponse, untrustedAddress } from '../kit/errors.ts';
import { isOwnAddress, request } from '../kit/request.ts';
import { type Scan, waitForScan } from '../kit/scan.ts';
import type { Credentials, LoginScreen } from '../setup-contract.ts';
import { DOMAINS } from './api.ts';
import { FEISHU } from './errors.ts';

/** The two editions have separate accounts. The scanner's decides where the app is made. */
export const EDITIONS = {
  feishu: { apiRoot: 'https://open.feishu.cn', loginRoot: 'https://accounts.feishu.cn' },
  lark: { apiRoot: 'https://open.larksuite.com', loginRoot: 'https://accounts.larksuite.com' },
};
type Edition = keyof typeof EDITIONS;

/**
 * What the adapter calls, on a bot that starts with nothing. It does not ask to read every message of a group. Each
 * name makes the QR code larger, and it has to fit a terminal.
 */
const PERMISSIONS = {
  preset: false,
  scopes: {
    tenant: [
      'im:message.p2p_msg:readonly',
      'im:message.group_at_msg:readonly',
      'im:message:readonly',
      'im:message:send_as_bot',
      'im:message.reactions:write_only',
      'im:resource',
      'cardkit:card:write',
      'application:app_slash_command:read',
      'application:app_slash_command:write',
      'contact:contact.base:readonly',
      'contact:user.base:readonly',
    ],
  },
  events: { items: { tenant: ['im.message.receive_v1', 'im.message.recalled_v1'] } },
  callbacks: { items: ['card.action.trigger'] },
};

const BEGIN = {
  action: 'begin',
  archetype: 'PersonalAgent',
  auth_method: 'client_secret',
  request_user_info: 'open_id',
};
const SLOW_DOWN_MS = 5000;

const SCAN = t(
  'Scan this with Feishu or Lark to make the bot. Whoever scans it becomes an owner.',
  '请用飞书扫码创建机器人。扫码的人将成为所有者。',
);
const DENIED = t(
  'It was declined on the phone, so no bot was made. Your organisation may have to allow custom apps.',
  '手机上没有同意，因此没有创建机器人。可能需要企业管理员允许创建自建应用。',
);

const text = z.string().nullish();
const failure = z.object({ error: text, error_description: text });
const begun = z.object({
  device_code: z.string().min(1),
  verification_uri_complete: z.string(),
  interval: z.number().positive().max(60).catch(5),
  expires_in: z.number().positive().max(3600).catch(600),
});
const progress = failure.extend({
  client_id: text,
  client_secret: text,
  user_info: z
    .object({ open_id: text, tenant_brand: z.enum(['feishu', 'lark']).optional().catch(undefined) })
    .nullish(),
});

export function loginToFeishu(config: FeishuConfig, screen: LoginScreen, editions = EDITIONS): Promise<Credentials> {
  return waitForScan('feishu', screen, () => begin(config, screen, editions));
}

async function begin(config: FeishuConfig, screen: LoginScreen, editions: typeof EDITIONS): Promise<Scan> {
  let edition: Edition = config.apiRoot === editions.lark.apiRoot ? 'lark' : 'feishu';
  const root = (): string => config.loginRoot ?? editions[edition].loginRoot;
  /** Waiting is reported with HTTP 400, so only the body counts. */
  const post = async (fields: Record<string, string>): Promise<unknown> => {
    const answer = await request({ name: FEISHU, proxy: config.proxy }, `${root()}/oauth/v1/app/registration`, {
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: Buffer.from(new URLSearchParams(fields).toString()),
      signal: screen.signal,
    });
    if (answer.status >= 500 || answer.status === 429) throw unexpectedResponse(FEISHU, answer.status);
    return answer.json();
  };

  const answer = await post(BEGIN);
  const { data: code } = begun.safeParse(answer);
  if (!code) throw refusalIn(failure.safeParse(answer).data) ?? unexpectedResponse(FEISHU);
  if (!isOwnAddress(code.verification_uri_complete, DOMAINS, [root()])) throw untrustedAddress(FEISHU, 'permanent');
  screen.showCode(pageAt(code.verification_uri_complete), SCAN);

  const scan: Scan = {
    gapMs: code.interval * 1000,
    expiresAt: Date.now() + code.expires_in * 1000,
    async poll() {
      const now = progress.safeParse(await post({ action: 'poll', device_code: code.device_code })).data ?? {};
      edition = now.user_info?.tenant_brand ?? edition;
      if (now.client_id && now.client_secret) {
        // A relay in the config stays.
        const isRelay = !Object.values(editions).some(({ apiRoot }) => apiRoot === config.apiRoot);
        const { apiRoot } = editions[edition];
        const moved = !isRelay && apiRoot !== config.apiRoot && { apiRoot };
        const settings = { appId: now.client_id, secret: now.client_secret, ...moved };
        return { settings, owner: now.user_info?.open_id || undefined };
      }
      if (now.error === 'expired_token') return 'expired';
      if (now.error === 'slow_down') scan.gapMs += SLOW_DOWN_MS;
      else if (now.error && now.error !== 'authorization_pending') throw refusalIn(now);
      return 'waiting';
    },
  };
  return scan;
}

function pageAt(address: string): string {
  const page = new URL(address);
  const addons = gzipSync(JSON.stringify(PERMISSIONS), { level: 9 }).toString('base64url');
  // `createOnly` keeps the page from offering to change an app that something else uses.
  for (const [name, value] of Object.entries({ source: 'nodgate', name: 'Nodgate', createOnly: 'true', addons }))
    page.searchParams.set(name, value);
  return page.href;
}

function refusalIn({ error, error_description }: z.output<typeof failure> = {}): Problem | undefined {
  if (!error) return undefined;
  return new Problem(error === 'access_denied' ? DENIED : refused(FEISHU, `${error} ${error_description ?? ''}`));
}

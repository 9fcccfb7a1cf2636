// One attempt at a webhook. Its URL is the credential: it is never passed on by a redirect, nor put in an error.
import { SendError } from '../channels/contract.ts';
import type { TargetConfig } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import { textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { fetchVia, networkReason, proxyFor } from '../system/http.ts';
import type { Platform, RobotResult, Webhook } from './platform.ts';

const DEADLINE_MS = 15_000;
const CHECK_URL = t(
  `Check that the target's "url" is the webhook in the robot's settings.`,
  '请确认通知目标的 url 与机器人设置中的 Webhook 地址一致。',
);
const CHECK_SETTINGS = t(`Check the robot's settings in the group.`, '请检查群里的机器人设置。');

/** Resolves only if the platform says that it took `text`. Rejects with a `SendError`. */
export async function post(platform: Platform, target: TargetConfig, text: string): Promise<void> {
  const webhook = webhookOf(target);
  const send = await fetchFor(target);
  const { url, body } = platform.request(text, webhook, Date.now());
  const signal = AbortSignal.timeout(DEADLINE_MS);
  let response: Response;
  let answer: string;
  try {
    const headers = { 'content-type': 'application/json; charset=utf-8' };
    response = await send(url.href, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
      redirect: 'manual',
      signal,
    });
    answer = await response.text();
  } catch (error) {
    throw unreachable(platform.name, signal.aborted ? 'ETIMEDOUT' : masked(networkReason(error), webhook));
  }
  const result = resultIn(answer, platform);
  if (response.ok && result?.code === 0) return;
  if (!result?.code || response.status >= 500) throw unconfirmed(platform.name, response);
  if (response.status === 429 && !platform.refusals[result.code]) throw unconfirmed(platform.name, response);
  throw refused(platform, { ...result, message: masked(result.message, webhook) });
}

function webhookOf({ url, secret }: TargetConfig): Webhook {
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return { url: new URL(url), secret };
  throw new SendError(
    'permanent',
    t(`The robot's address is not a web address. ${CHECK_URL.en}`, `机器人的地址不是有效的网址。${CHECK_URL.zh}`),
  );
}

async function fetchFor({ url, proxy }: TargetConfig): Promise<typeof fetch> {
  try {
    return await fetchVia(proxyFor(url, proxy));
  } catch (error) {
    throw new SendError('permanent', textOf(error));
  }
}

function resultIn(answer: string, platform: Platform): RobotResult | undefined {
  try {
    return platform.resultSchema.parse(JSON.parse(answer));
  } catch {
    return undefined;
  }
}

/**
 * Hides the webhook's secrets in an error text that may quote the request. Short parts of the URL are fixed names, not
 * keys.
 */
function masked(words: string, { url, secret = '' }: Webhook): string {
  const keys = [secret, ...url.pathname.split('/'), ...url.searchParams.values()].filter((key) => key.length >= 8);
  const withoutLinks = words.replace(/https?:\/\/\S+/gi, '…');
  return clipped(
    keys.reduce((rest, key) => rest.replaceAll(key, '…'), withoutLinks),
    100,
  );
}

function unreachable(name: Text, reason: string): SendError {
  return new SendError(
    'retry',
    t(
      `${name.en} could not be reached (${reason}). If this lasts, check the network and the target's "proxy".`,
      `无法连接${name.zh}（${reason}）。如果一直如此，请检查网络和通知目标的 proxy。`,
    ),
  );
}

/** The response had no error code. With HTTP 200 it is usually the page of a proxy or a captive portal. */
function unconfirmed(name: Text, { ok, status, headers }: Response): SendError {
  if (!ok && status < 500 && status !== 408 && status !== 429) {
    return new SendError(
      'permanent',
      t(
        `The ${name.en} robot's address answered HTTP ${status}. ${CHECK_URL.en}`,
        `${name.zh}机器人的地址返回了 HTTP ${status}。${CHECK_URL.zh}`,
      ),
    );
  }
  const waitSeconds = Number(headers.get('retry-after'));
  return new SendError(
    'retry',
    t(
      `${name.en} did not confirm the message (HTTP ${status}). If this lasts, check the network and the target's "url".`,
      `${name.zh}没有确认收到消息（HTTP ${status}）。如果一直如此，请检查网络和通知目标的 url。`,
    ),
    waitSeconds > 0 ? Math.min(waitSeconds, 3600) * 1000 : undefined,
  );
}

function refused({ name, refusals }: Platform, { code, message }: RobotResult): SendError {
  const known = refusals[code];
  const { advice = CHECK_SETTINGS, retry } = (typeof known === 'function' ? known(message) : known) ?? {};
  const detail = `${code} ${message}`.trim();
  return new SendError(
    retry ? 'retry' : 'permanent',
    t(`${name.en} refused the message (${detail}). ${advice.en}`, `${name.zh}拒收了消息（${detail}）。${advice.zh}`),
    retry?.afterMs,
  );
}

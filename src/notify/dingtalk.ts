import { createHmac } from 'node:crypto';
import { t } from '../i18n/text.ts';
import { errcodeResult, jsonBytes, type Platform, type Refusal } from './platform.ts';
import { BAD_MESSAGE, BUSY, TOO_FAST, UNKNOWN_ROBOT } from './refusals.ts';

const LOCKED_OUT: Refusal = {
  advice: t(
    'The robot sent over 20 messages in a minute and is blocked. The next try is in 10 minutes.',
    '机器人一分钟内发送超过 20 条消息，已被限流，10 分钟后重试。',
  ),
  retry: { afterMs: 600_000 },
};

const CONTENT_REJECTED: Refusal = {
  advice: t(
    'A link or some wording did not pass its review. Reword it, or set "includeAnswer" to false.',
    '消息中的链接或内容未通过审核。请换个说法，或把 includeAnswer 设为 false。',
  ),
};

const message = (content: string): object => ({ msgtype: 'text', text: { content }, at: { isAtAll: false } });

/** The secret is the key, and the time and the secret make the message. */
function signed(address: URL, secret: string, now: number): URL {
  const url = new URL(address);
  url.searchParams.set('timestamp', String(now));
  url.searchParams.set('sign', createHmac('sha256', secret).update(`${now}\n${secret}`).digest('base64'));
  return url;
}

export const dingtalk: Platform = {
  name: t('DingTalk', '钉钉'),
  length: 20_000,
  // The limit is 20 a minute. The extra seconds cover requests that bunch up on the way.
  pace: { sends: 20, perMs: 70_000 },
  measure: (text) => jsonBytes(message(text)),
  request: (text, { url, secret }, now) => ({ url: secret ? signed(url, secret, now) : url, body: message(text) }),
  resultSchema: errcodeResult,
  refusals: {
    [-1]: BUSY,
    130101: LOCKED_OUT,
    300001: UNKNOWN_ROBOT,
    300005: UNKNOWN_ROBOT,
    // One code stands for every security check.
    310000: {
      advice: t(
        `A security check failed. Compare "secret", "keyword" and this computer's IP address with the robot's settings, and check this computer's clock.`,
        '安全校验未通过。请对照机器人的安全设置检查 secret、keyword 和 IP 白名单，并检查本机时间是否准确。',
      ),
    },
    400013: { advice: t('The group was dissolved. Remove this target.', '该群已解散，请删除这个通知目标。') },
    400101: UNKNOWN_ROBOT,
    400102: {
      advice: t(`The robot is turned off. Turn it on in the group's settings.`, '机器人已停用，请在群设置中重新启用。'),
    },
    400106: UNKNOWN_ROBOT,
    410100: LOCKED_OUT,
    430101: CONTENT_REJECTED,
    430102: CONTENT_REJECTED,
    430103: CONTENT_REJECTED,
    430104: CONTENT_REJECTED,
    460101: BAD_MESSAGE,
    660026: TOO_FAST,
  },
};

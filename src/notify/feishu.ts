import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { t } from '../i18n/text.ts';
import { jsonBytes, type Platform } from './platform.ts';
import { BAD_MESSAGE, TOO_FAST, UNKNOWN_ROBOT } from './refusals.ts';

/** A short first line with more after it. A longer one would be cut off in a card's header. */
const HEADLINE = /^(\S.{0,79})\n+(?=.*\S)/u;

const plainText = (content: string): object => ({ tag: 'plain_text', content });

/** A card, because a `text` message reads tags. A phone's notification shows only the card's header. */
function card(text: string): object {
  const [opening = '', headline] = HEADLINE.exec(text) ?? [];
  const header = headline ? { title: plainText(headline) } : undefined;
  const elements = [{ tag: 'div', text: plainText(text.slice(opening.length)) }];
  return { msg_type: 'interactive', card: { header, elements } };
}

/** The time and the secret make the key, and the message is empty. */
function signature(secret: string, now: number): object {
  const timestamp = String(Math.floor(now / 1000));
  return { timestamp, sign: createHmac('sha256', `${timestamp}\n${secret}`).digest('base64') };
}

export const feishu: Platform = {
  name: t('Feishu', '飞书'),
  length: 20_000,
  // Keeps under both 5 a second and 100 a minute.
  pace: { sends: 5, perMs: 3500 },
  // Every signature is of one size, so any secret will do.
  measure: (text) => jsonBytes({ ...signature('', Date.now()), ...card(text) }),
  request: (text, { url, secret }, now) => ({
    url,
    body: { ...(secret ? signature(secret, now) : {}), ...card(text) },
  }),
  resultSchema: z
    .object({ code: z.number(), msg: z.string().catch('') })
    .transform(({ code, msg }) => ({ code, message: msg })),
  refusals: {
    9499: (message) => (/too many request/i.test(message) ? TOO_FAST : BAD_MESSAGE),
    11232: TOO_FAST,
    11233: TOO_FAST,
    11247: TOO_FAST,
    19001: UNKNOWN_ROBOT,
    19021: {
      advice: t(
        `The signature failed. Check that "secret" is the robot's own signing secret, and that this computer's clock is right.`,
        '签名校验失败。请确认 secret 是该机器人的签名密钥，并检查本机时间是否准确。',
      ),
    },
    19022: {
      advice: t(
        `This computer's IP address is not allowed. Add it in the robot's security settings.`,
        '本机 IP 不在白名单中。请在机器人的安全设置中添加。',
      ),
    },
    19024: {
      advice: t(
        `The robot wants a keyword. Set the target's "keyword" to one from the robot's security settings.`,
        '消息缺少关键词。请把通知目标的 keyword 设为机器人安全设置中的任一关键词。',
      ),
    },
  },
};

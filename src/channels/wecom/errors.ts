// Maps WeCom's error codes to `SendError`.

import { type Text, t } from '../../i18n/text.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { refused, slowDown } from '../kit/errors.ts';
import { LinkDown } from '../kit/reconnect.ts';

export const WECOM = t('WeCom', '企业微信');
/** Said both of a chat that is over its rate, and of one in which nobody has written to the bot. */
export const RATE_OR_UNOPENED = 846607;
export const NOT_SUBSCRIBED = 846609;

const BUSY = -1;
const OVER_RATE = 45009;
const BAD_CONTENT = 40058;
const UNKNOWN_CHAT = 93006;
const RATE_WAIT_MS = 30_000;

export class Refusal extends SendError {
  constructor(
    override readonly code: number,
    failure: SendFailure,
    text: Text,
    retryAfterMs?: number,
  ) {
    super(failure, text, retryAfterMs);
  }
}

export function refusalOf(code: number, message: string): Refusal {
  const text = refused(WECOM, `${code} ${message}`);
  switch (code) {
    case RATE_OR_UNOPENED:
    case OVER_RATE:
      return new Refusal(code, 'retry', slowDown(WECOM), RATE_WAIT_MS);
    case BUSY:
    case NOT_SUBSCRIBED:
      return new Refusal(code, 'retry', text);
    case UNKNOWN_CHAT:
      return new Refusal(
        code,
        'permanent',
        t(
          `WeCom does not know this chat (${code}). Check that the bot is still in it.`,
          `企业微信找不到这个聊天（${code}）。请确认机器人还在其中。`,
        ),
      );
    default:
      return new Refusal(code, code === BAD_CONTENT ? 'format' : 'permanent', text);
  }
}

export function wrongCredentials({ code }: Refusal): SendError {
  return new SendError(
    'sign-in',
    t(
      `WeCom does not accept the Bot ID and Secret (${code}). Copy botId and secret again from the bot's API settings.`,
      `企业微信不接受这组 Bot ID 和 Secret（${code}）。请从机器人的 API 配置中重新复制 botId 和 secret。`,
    ),
  );
}

/** Connecting again would evict the other, which would do the same, for ever. */
export function evicted(): LinkDown {
  return new LinkDown(
    t(
      'Another process has connected as this WeCom bot, and WeCom allows only one. Stop it, then restart Nodgate.',
      '另一个进程连接了这个企业微信机器人，而企业微信只允许一个连接。请先停掉它，再重启 Nodgate。',
    ),
    Number.POSITIVE_INFINITY,
  );
}

export function unopenedChat(): SendError {
  return new SendError(
    'hold',
    t(
      'WeCom takes nothing for this chat: nobody has written to the bot there, or its hourly limit is used up. Send the bot a message.',
      '企业微信不接收发往这个聊天的消息：还没有人在这里给机器人发过消息，或本小时的额度已用完。请给机器人发一条消息。',
    ),
  );
}

/** Whether WeCom's refusal is final, so that a retry cannot help. */
export function isFinal(error: unknown): error is Refusal {
  return error instanceof Refusal && error.failure !== 'retry';
}

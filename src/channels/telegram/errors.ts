// Maps Telegram's errors and network failures to `SendError`.

import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { networkReason } from '../../system/http.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { refused, slowDown, unavailable, unexpectedResponse } from '../kit/errors.ts';

export const TELEGRAM = verbatim('Telegram');

const answerSchema = z.object({
  error_code: z.number(),
  description: z.string().default(''),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).optional(),
});
type Answer = z.output<typeof answerSchema>;

const BAD_FORMAT = /can't parse|entit(y|ies)|button|reply.markup|too.long|text (is|must be non-)\s?empty/i;
const THREAD_GONE = /message thread not found|TOPIC_(DELETED|CLOSED)/i;

const TOO_BIG_TO_DOWNLOAD = t(
  'Telegram lets a bot download at most 20 MB. Send a smaller file, or a link to it.',
  'Telegram 机器人最多只能下载 20 MB 的文件。请发小一点的文件，或改发链接。',
);

export const NOT_STARTED = t(
  'This person has blocked the bot or never started it. Messages wait until they write to it.',
  '对方屏蔽了机器人，或还没有点过“开始”。消息会等对方发言后再送达。',
);

/** Telegram answered, and said no. */
export class Refusal extends SendError {
  constructor(readonly answer: Answer) {
    const seconds = answer.parameters?.retry_after;
    super(...classify(answer), seconds === undefined ? undefined : seconds * 1000);
    this.code = answer.error_code;
  }
}

export function refusedWith(error: unknown, description: RegExp): error is Refusal {
  return error instanceof Refusal && description.test(error.answer.description);
}

/** A `catch` handler for a refusal that means there is nothing left to do. */
export function ignoring(description: RegExp): (error: unknown) => void {
  return (error) => {
    if (!refusedWith(error, description)) throw error;
  };
}

function classify({ error_code: code, description }: Answer): [SendFailure, Text] {
  // A token of the wrong shape is a 404.
  if (code === 401 || code === 404) {
    return [
      'sign-in',
      t(
        'Telegram does not accept the bot token. Check it against the one from @BotFather.',
        'Telegram 不接受这个机器人 token。请与 @BotFather 给出的核对。',
      ),
    ];
  }
  if (code === 409) {
    return [
      'retry',
      t(
        'Another process is using this Telegram bot token. Stop it, or give each its own bot.',
        '另一个进程正在使用这个 Telegram 机器人 token。请停掉它，或各用一个机器人。',
      ),
    ];
  }
  if (code === 429) return ['retry', slowDown(TELEGRAM)];
  if (code >= 500 || code === 408) return ['retry', unavailable(TELEGRAM, code)];
  if (/blocked by the user|can't initiate conversation/i.test(description)) return ['hold', NOT_STARTED];
  if (THREAD_GONE.test(description)) return ['thread-gone', refused(TELEGRAM, description)];
  if (/file is too big/i.test(description)) return ['permanent', TOO_BIG_TO_DOWNLOAD];
  return [BAD_FORMAT.test(description) ? 'format' : 'permanent', refused(TELEGRAM, description)];
}

export function unreachable(reason: string): SendError {
  return new SendError(
    'retry',
    t(
      `Cannot reach Telegram (${reason}). Check the network, or set channels.telegram.proxy.`,
      `连不上 Telegram（${reason}）。请检查网络，或设置 channels.telegram.proxy。`,
    ),
  );
}

/** The original error is not kept as a cause: it can hold the token, and the text that was sent. */
export function sendErrorFrom(error: unknown, token: string): SendError {
  if (error instanceof SendError) return error;
  if (error instanceof Problem) return new SendError('retry', error.text);
  const scrubbed = (text: string): string => clipped(text.replace(/\/bot\d\S*/g, '/bot…').replaceAll(token, '…'), 200);
  if (error instanceof Error && 'response' in error) {
    const { data } = answerSchema.safeParse(error.response);
    return data ? new Refusal({ ...data, description: scrubbed(data.description) }) : unexpectedResponse(TELEGRAM);
  }
  if (error instanceof Error && 'type' in error && error.type === 'invalid-json') return unexpectedResponse(TELEGRAM);
  return unreachable(scrubbed(networkReason(error)));
}

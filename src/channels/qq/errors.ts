// Maps QQ's error codes to `SendError`.

import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { refused, slowDown, unavailable, unexpectedResponse } from '../kit/errors.ts';
import type { HttpResponse } from '../kit/request.ts';

export const QQ = verbatim('QQ');

interface ErrorKind {
  codes: number[];
  failure: SendFailure;
  text: Text;
}

const errorKind = (codes: number[], failure: SendFailure, en: string, zh: string): ErrorKind => ({
  codes,
  failure,
  text: t(en, zh),
});

// biome-ignore format: a table
const ERROR_KINDS = {
  credentials: errorKind([100007, 100016, 10004], 'sign-in',
    'QQ does not accept the appId or secret. Compare them with q.qq.com.', 'QQ 不接受这个 appId 或 secret，请到 q.qq.com 核对。'),
  address: errorKind([11298], 'sign-in',
    "This computer's IP address is not on the bot's allowlist. Add it at q.qq.com.", '本机 IP 不在机器人的白名单中，请到 q.qq.com 添加。'),
  token: errorKind([11243, 11244], 'retry',
    'QQ does not accept its own access token.', 'QQ 不接受它签发的访问凭证。'),
  repeat: errorKind([40054005], 'retry',
    'QQ took the message for a repeat.', 'QQ 把这条消息当成了重复消息。'),
  replyLimit: errorKind([40034005, 304103, 40034128, 40034024, 40034025, 40034026, 40034027], 'hold',
    'QQ takes no more replies until you write again.', 'QQ 暂不允许继续回复，请再发一条消息。'),
  active: errorKind([40034105, 40054013], 'hold',
    'Active messages are off in this QQ chat. Write again to get the rest.', '这个 QQ 聊天未开启主动消息，再发一条消息即可接收。'),
  rate: { codes: [40034100, 22009, 100001, 50002], failure: 'retry', text: slowDown(QQ) },
  outage: { codes: [50055001, 50055002, 40093001], failure: 'retry', text: unavailable(QQ) },
  doubtful: errorKind([40054006, 40034004], 'retry',
    'QQ could not check the friendship, or could not transfer the file.', 'QQ 未能验证好友关系，或未能转存文件。'),
  link: errorKind([304003, 40054010, 40034028], 'permanent',
    'QQ refused a link or file name in the message.', 'QQ 不允许发送消息中的链接或文件名。'),
  markdown: errorKind([40034012, 40034127, 304036], 'format',
    'QQ does not let this bot use Markdown.', 'QQ 不允许这个机器人使用 Markdown。'),
  markup: errorKind([40034011, 40034124, 304061], 'format',
    "QQ refused the message's formatting.", 'QQ 不接受这条消息的格式。'),
  buttons: errorKind([304057, 304037], 'format',
    'QQ does not take buttons here.', 'QQ 不允许在这里使用按钮。'),
  layout: errorKind([40034029], 'format',
    'QQ does not take this many buttons.', 'QQ 不接受这么多按钮。'),
  length: errorKind([40054007, 40054018], 'permanent',
    'The message is too long for QQ. Lower messageLength in the config.', '消息超过了 QQ 的长度上限，请调低配置中的 messageLength。'),
  moderated: errorKind([40034006], 'permanent',
    "QQ's content review refused the message.", '消息未通过 QQ 的内容审核。'),
  barred: errorKind([40054002, 40054003, 40054004], 'permanent',
    'The bot is muted in this QQ chat, or is no longer in it.', '机器人在这个 QQ 聊天中被禁言，或已被移除。'),
  file: errorKind([850019, 850031], 'permanent',
    'QQ does not take a file of this format or size.', 'QQ 不支持这种格式或大小的文件。'),
  fileQuota: errorKind([40093002], 'permanent',
    "The bot has used up today's file quota on QQ.", '机器人今天的 QQ 文件额度已用完。'),
} satisfies Record<string, ErrorKind>;

type Cause = keyof typeof ERROR_KINDS;

export class Refusal extends SendError {
  constructor(readonly about: Cause) {
    super(ERROR_KINDS[about].failure, ERROR_KINDS[about].text);
    // QQ says to retry these, but their cause can also be lasting.
    if (about === 'doubtful') this.maxTries = 4;
  }
}

export function causeOf(error: unknown): Cause | undefined {
  return error instanceof Refusal ? error.about : undefined;
}

const errorCode = z.coerce.number().catch(0);
const errorBody = z.object({
  code: errorCode.optional(),
  err_code: errorCode.optional(),
  message: z.string().catch(''),
});

/** A 2xx can carry an error, and either of its two codes can be the one that tells. */
export function refusalIn(answer: HttpResponse): Problem | undefined {
  const { status } = answer;
  const body = errorBody.safeParse(answer.json()).data;
  const codes = [body?.code, body?.err_code].filter((code): code is number => !!code);
  if (status < 300 && codes.length === 0) return undefined;
  const known = (Object.keys(ERROR_KINDS) as Cause[]).find((cause) =>
    codes.some((code) => ERROR_KINDS[cause].codes.includes(code)),
  );
  if (known) return new Refusal(known).withCode(codes.find((code) => ERROR_KINDS[known].codes.includes(code)));
  if (status === 401) return new Refusal('token');
  if (status === 429) return new Refusal('rate');
  if (codes.length === 0) return status >= 500 ? new Refusal('outage') : unexpectedResponse(QQ, status);
  const text = refused(QQ, `${codes.join('/')} ${body?.message}`);
  // A 500 with an unknown code may or may not be temporary, so it gets the few retries of any unexpected error.
  return status === 500
    ? new Problem(text)
    : new SendError(status > 500 ? 'retry' : 'permanent', text).withCode(codes[0]);
}

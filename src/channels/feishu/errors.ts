// Maps Feishu's error codes to `SendError`, each with advice.

import { type Text, t } from '../../i18n/text.ts';
import { SendError, type SendFailure } from '../contract.ts';
import { isTemporaryStatus, refused, slowDown, unavailable } from '../kit/errors.ts';
import type { HttpResponse } from '../kit/request.ts';

export const FEISHU = t('Feishu', '飞书');
export const STALE_TOKEN = [99991661, 99991663];
const NO_PERMISSION = [230027, 99991672];
const RECALLED = [230011, 230110, 231003];

const KNOWN: [codes: number[], failure: SendFailure, text: Text][] = [
  [
    [403, 514, 10003, 10012, 10014, 10015, 1000040344, 1000040345, 1000040346, ...STALE_TOKEN],
    'sign-in',
    t(
      'Feishu does not accept the app\'s credentials. Check "appId" and "secret", and for Lark set "apiRoot".',
      '飞书不接受该应用的凭证。请检查 appId 和 secret；使用 Lark 时还需设置 apiRoot。',
    ),
  ],
  [
    [1000040350],
    'sign-in',
    t(
      'This Feishu app has too many connections. Stop the other programs that use it.',
      '该飞书应用的连接数已达上限。请停止其他正在使用它的程序。',
    ),
  ],
  [
    [11205, 230006],
    'sign-in',
    t(
      'This Feishu app has no bot. Add the Bot feature, and publish a version.',
      '该飞书应用没有启用机器人。请添加“机器人”能力并发布版本。',
    ),
  ],
  [
    NO_PERMISSION,
    'permanent',
    t(
      'The Feishu app lacks a permission. Add those on the set-up page, and publish a version.',
      '飞书应用缺少权限。请按配置文档开通权限并发布版本。',
    ),
  ],
  [
    [99991403],
    'hold',
    t(
      "This month's Feishu API calls are used up. See the admin console.",
      '本月的飞书 API 调用量已用完，请到管理后台查看。',
    ),
  ],
  [[230002], 'hold', t('The bot is not in this Feishu chat. Add it again.', '机器人不在这个飞书群里，请重新添加。')],
  [
    [230013],
    'hold',
    t(
      "This person is outside the Feishu app's availability. Add them, and publish a version.",
      '对方不在飞书应用的可用范围内。请添加后发布版本。',
    ),
  ],
  [
    [230022, 230028],
    'permanent',
    t(
      "Feishu's content rules blocked the message. It may hold a phone number or an email address.",
      '消息被飞书的内容规则拦截，其中可能含有手机号或邮箱。',
    ),
  ],
  [RECALLED, 'thread-gone', t('The message was recalled or deleted.', '消息已被撤回或删除。')],
  [[230025, 230099], 'format', t('Feishu refused the card.', '飞书拒绝了这张卡片。')],
  [[11232, 11233, 11247, 230020, 99991400], 'retry', slowDown(FEISHU)],
  // 18121 says that the same request is still in progress. A retry has the same uuid, so it makes no duplicate.
  [[1, 18121, 230049, 1000040343], 'retry', unavailable(FEISHU)],
];

export class Refusal extends SendError {
  constructor(
    override readonly code: number,
    message: string,
    { status, headers }: HttpResponse,
  ) {
    const [, failure = isTemporaryStatus(status) ? 'retry' : 'permanent', known] =
      KNOWN.find(([codes]) => codes.includes(code)) ?? [];
    const text = known ? t(`${known.en} (${code})`, `${known.zh}（${code}）`) : refused(FEISHU, `${code} ${message}`);
    const waitMs = Number(headers.get('x-ogw-ratelimit-reset')) * 1000;
    super(failure, text, waitMs > 0 ? waitMs : undefined);
  }
}

export function wasRecalled(error: unknown): boolean {
  return error instanceof Refusal && RECALLED.includes(error.code);
}

export function lacksPermission(error: unknown): boolean {
  return error instanceof Refusal && NO_PERMISSION.includes(error.code);
}

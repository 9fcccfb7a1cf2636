// The refusals that more than one platform makes, each under a code of its own.
import { t } from '../i18n/text.ts';
import type { Refusal } from './platform.ts';

export const UNKNOWN_ROBOT: Refusal = {
  advice: t(
    `No robot has this address. Copy the webhook from the robot's settings into the target's "url".`,
    '这个地址没有对应的机器人。请从机器人设置中重新复制 Webhook 地址，填入通知目标的 url。',
  ),
};

export const TOO_FAST: Refusal = {
  advice: t('Messages came too fast. The next try is in a minute.', '发送过于频繁，一分钟后重试。'),
  retry: { afterMs: 60_000 },
};

export const BUSY: Refusal = {
  advice: t('The service is busy. The next try is in a moment.', '服务繁忙，稍后重试。'),
  retry: {},
};

export const BAD_MESSAGE: Refusal = {
  advice: t(
    'The message was empty, too large or malformed. Try a short, plain text.',
    '消息为空、过长或格式有误。请改发一段简短的纯文本。',
  ),
};

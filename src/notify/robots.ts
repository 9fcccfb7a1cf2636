// Group robots are one-way carriers. The outbox orders, splits, paces and retries for them.
import { type Carrier, SendError } from '../channels/contract.ts';
import { toPlainText } from '../channels/markdown/plain.ts';
import type { TargetConfig } from '../config/schema.ts';
import { t } from '../i18n/text.ts';
import { dingtalk } from './dingtalk.ts';
import { feishu } from './feishu.ts';
import { inert } from './inert.ts';
import type { Platform } from './platform.ts';
import { post } from './post.ts';
import { wecom } from './wecom.ts';

const PLATFORMS: Record<TargetConfig['type'], Platform> = {
  feishu,
  dingtalk,
  wecom,
};

/** A robot has one group, so it ignores the address. A bad target fails when it is sent to, not here. */
export function createRobot(target: TargetConfig): Carrier {
  const platform = PLATFORMS[target.type];
  // A robot with a keyword refuses any part that lacks it.
  const prefix = target.keyword ? `[${target.keyword}] ` : '';
  const render = (markdown: string): string => prefix + inert(toPlainText(markdown));
  return {
    limits: () => ({
      length: platform.length,
      pace: platform.pace,
      fileBytes: 0,
      buttons: false,
      progressGapMs: 60_000,
    }),
    measure: (markdown) => platform.measure(render(markdown)),
    async send(_address, part, key) {
      if (part.kind === 'file') {
        throw new SendError('permanent', t('A group robot takes only text.', '群机器人只能发送文字。'));
      }
      await post(platform, target, render(part.markdown));
      // No platform says which message it made.
      return { messageId: key, moment: { time: Date.now() } };
    },
  };
}

import { z } from 'zod';
import type { Config } from '../../config/schema.ts';
import { code, literally } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import type { Outbox } from '../../outbox/outbox.ts';
import { robotAddress, robotsNamed } from '../../outbox/robots.ts';
import { defineTool, type Tool } from '../contract.ts';

export function sendNotification(outbox: Outbox, config: () => Config): Tool {
  return defineTool({
    name: 'send_notification',
    description:
      'Post plain text to a team group through its robot. Only when the person asked for it: the gateway sends task-complete notices by itself.',
    keywords: 'notify notice group team robot webhook post 通知 群 机器人',
    input: z.object({
      target: z.string().optional().describe('A group robot. Default: all of them'),
      text: z.string().trim().min(1).max(4000),
    }),
    covers: t('any sending of a notification', '发送任何通知'),
    editable: 'text',
    plan: ({ target, text }, { sessionId }) => {
      const targets = robotsNamed(target, config());
      const names = targets.map(code).join(', ');
      return {
        title: t('Post to a group', '发送群通知'),
        subject: targets.join(', '),
        effects: [{ kind: 'send' }],
        atomic: true,
        preview: () => ({ block: { language: '', text }, lines: [t(`To ${names}`, `发送到 ${names}`)] }),
        run: () => ({
          text: `Queued for ${targets.join(', ')}. You will be told if it cannot be delivered.`,
          commit: () => {
            for (const name of targets) outbox.send(robotAddress(name), { text: literally(text) }, { sessionId });
          },
        }),
      };
    },
  });
}

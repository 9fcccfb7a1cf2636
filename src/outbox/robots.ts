// Group robots are addresses like any other, so notices get the same ordering and retries as replies.
import type { Address } from '../channels/contract.ts';
import type { Config } from '../config/schema.ts';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

export const ROBOTS = 'notify';

export function robotAddress(target: string): Address {
  return { channel: ROBOTS, chat: target };
}

/** The one of `notify.targets` that is named, or all of them. */
export function robotsNamed(name: string | undefined, config: Config): string[] {
  const all = Object.keys(config.notify.targets);
  if (all.length === 0) {
    throw new Problem(
      t(
        'No group robot is set up. Add one under notify.targets in the config.',
        '还没有配置群机器人。请在配置的 notify.targets 中添加。',
      ),
    );
  }
  if (name === undefined) return all;
  if (all.includes(name)) return [name];
  throw new Problem(
    t(
      `There is no group robot "${name}". There are: ${all.join(', ')}.`,
      `没有名为“${name}”的群机器人。现有：${all.join('、')}。`,
    ),
  );
}

import type { Config } from '../config/schema.ts';
import { type Language, t } from '../i18n/text.ts';
import { createRobot } from '../notify/robots.ts';
import { type Finding, ok, withDeadline } from './finding.ts';

const TEST_NOTICE = t('Nodgate will post here when a long task ends.', 'Nodgate 会在长任务结束时通知本群。');

/** Posts a message in the robot's group. */
export function checkRobot(config: Config, name: string, language: Language): Promise<Finding> {
  return withDeadline(async () => {
    const target = config.notify.targets[name];
    if (!target) throw new Error(`notify.targets.${name} is missing`);
    const markdown = TEST_NOTICE[language];
    await createRobot(target).send({ channel: target.type, chat: name }, { kind: 'text', markdown }, 'test');
    return ok(t('A test message is in the group.', '测试消息已发到群里。'));
  });
}

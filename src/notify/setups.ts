// What `nodgate init` needs to know about each kind of group robot.
import type { TargetConfig } from '../config/schema.ts';
import { type Text, t } from '../i18n/text.ts';
import { dingtalk } from './dingtalk.ts';
import { feishu } from './feishu.ts';
import { wecom } from './wecom.ts';

export interface RobotSetup {
  name: Text;
  where: Text;
  /** It can ask for a signature or a keyword. */
  hasSecurityOptions: boolean;
}

const ALL: Record<TargetConfig['type'], RobotSetup> = {
  feishu: {
    name: feishu.name,
    hasSecurityOptions: true,
    where: t(
      "In the group's settings: Bots → Add Bot → Custom Bot. Copy its webhook.",
      '打开群设置 → 群机器人 → 添加机器人 → 自定义机器人，复制 Webhook 地址。',
    ),
  },
  dingtalk: {
    name: dingtalk.name,
    hasSecurityOptions: true,
    where: t(
      "In the group's settings: Robots → Add Robot → Custom. Copy its webhook.",
      '打开群设置 → 机器人 → 添加机器人 → 自定义，复制 Webhook 地址。',
    ),
  },
  wecom: {
    name: wecom.name,
    hasSecurityOptions: false,
    where: t(
      "In the group's settings, add a group robot (Message Push). Copy its webhook.",
      '在群设置里添加群机器人（消息推送），复制 Webhook 地址。',
    ),
  },
};

export const ROBOT_SETUPS: ReadonlyMap<string, RobotSetup> = new Map(Object.entries(ALL));

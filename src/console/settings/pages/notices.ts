import { checkRobot } from '../../../checks/robot.ts';
import { t, verbatim } from '../../../i18n/text.ts';
import { ROBOT_SETUPS } from '../../../notify/setups.ts';
import type { ConsoleParts } from '../../parts.ts';
import type { Form, Panel, SettingsPage } from '../contract.ts';
import { freeName, healthOf, instructions } from '../panels.ts';

function robotForm(type: string): Omit<Form, 'path'> {
  const security = ['secret', 'keyword'];
  const hasSecurity = ROBOT_SETUPS.get(type)?.hasSecurityOptions;
  return {
    keys: hasSecurity ? ['url', ...security] : ['url'],
    advanced: 'rest',
    omit: ['type', ...security],
    test: checkRobot,
    testLabel: t('Send a test', '发送测试消息'),
  };
}

export function noticesPage({ config, connectors }: Pick<ConsoleParts, 'config' | 'connectors'>): SettingsPage {
  const robots = (): Panel[] =>
    Object.entries(config().notify.targets).map(([name, { type }]) => ({
      id: `notify.targets.${name}`,
      title: ROBOT_SETUPS.get(name)?.name ?? verbatim(name),
      ...healthOf(connectors.all().find((each) => each.kind === 'group robot' && each.name === name)?.health),
      isFolded: true,
      form: { ...robotForm(type), path: ['notify', 'targets', name], isRemovable: true },
    }));
  const offers = (): Panel[] =>
    [...ROBOT_SETUPS].map(([type, { name, where }]) => ({
      id: `new ${type}`,
      title: name,
      note: instructions(where),
      form: {
        ...robotForm(type),
        path: ['notify', 'targets'],
        newName: freeName(type, config().notify.targets),
        initial: { type },
      },
    }));
  return {
    name: 'notices',
    title: t('Notices', '通知'),
    summary: t('Group robots that hear when a task ends', '任务结束时通过群机器人通知'),
    groups: () => [
      { title: t('Group robots', '群机器人'), panels: robots(), offers: offers() },
      {
        title: t('When', '通知时机'),
        panels: [{ id: 'notify', form: { path: ['notify'], keys: ['when', 'afterSeconds'] } }],
      },
    ],
  };
}

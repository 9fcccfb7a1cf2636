import type { VNode } from 'preact';
import type { IconName } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { Settings } from '../settings/settings.tsx';
import { Agents } from './agents.tsx';
import { Audit } from './audit.tsx';
import { Cost } from './cost.tsx';
import { Health } from './health.tsx';
import { Jobs } from './jobs.tsx';
import { Memories } from './memories.tsx';
import { Schedules } from './schedules.tsx';
import { Skills } from './skills.tsx';

export function pages(): { name: string; title: string; icon: IconName; View: (props: { title: string }) => VNode }[] {
  return [
    { name: 'health', title: t('Health', '运行状况'), icon: 'health', View: Health },
    { name: 'cost', title: t('Cost', '费用'), icon: 'cost', View: Cost },
    { name: 'audit', title: t('Audit', '审批记录'), icon: 'audit', View: Audit },
    { name: 'jobs', title: t('Jobs', '后台作业'), icon: 'terminal', View: Jobs },
    { name: 'schedules', title: t('Schedules', '定时任务'), icon: 'clock', View: Schedules },
    { name: 'memories', title: t('Memories', '记忆'), icon: 'memory', View: Memories },
    { name: 'skills', title: t('Skills', '技能'), icon: 'skill', View: Skills },
    { name: 'agents', title: t('Agents', '助手'), icon: 'agent', View: Agents },
    { name: 'settings', title: t('Settings', '设置'), icon: 'settings', View: Settings },
  ];
}

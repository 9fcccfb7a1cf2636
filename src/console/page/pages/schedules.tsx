import type { VNode } from 'preact';
import type { SchedulesPage } from '../../feature-api.ts';
import { Actions, Badge, EmptyState, Page } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t, timeOf } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';

export function Schedules({ title }: { title: string }): VNode {
  return (
    <Page
      title={title}
      detail={t('Reminders, watches, and tasks that run by themselves', '提醒、监控，以及到点自动运行的任务')}
      live={useLive<SchedulesPage>('schedules')}
    >
      {({ schedules }) =>
        schedules.length === 0 ? (
          <EmptyState icon="clock" title={t('Nothing is scheduled', '还没有定时任务')}>
            {t(
              'Ask in any chat: “Every night at 2, check the disk.”',
              '在任意聊天里说一句就行：“每天凌晨 2 点检查一下磁盘。”',
            )}
          </EmptyState>
        ) : (
          <ul class="rows">
            {schedules.map((schedule) => (
              <Row key={schedule.code} schedule={schedule} />
            ))}
          </ul>
        )
      }
    </Page>
  );
}

function Row({ schedule }: { schedule: SchedulesPage['schedules'][number] }): VNode {
  const { name, state, nextAt, runs, isFailing } = schedule;
  const states = {
    active: nextAt ? t(`Next: ${timeOf(nextAt)}`, `下次：${timeOf(nextAt)}`) : t('Active', '已启用'),
    paused: t('Paused', '已暂停'),
    finished: t('Finished', '已结束'),
  };
  const badge = isFailing ? t('Needs attention', '需要处理') : states[state];
  return (
    <li>
      <details>
        <summary>
          <span class="row-head">
            <strong class="grows">{name}</strong>
            <Badge tone={isFailing ? 'bad' : state === 'active' ? 'good' : 'quiet'}>{badge}</Badge>
            <Icon name="right" />
          </span>
          <div class="hint">
            <Markdown text={schedule.when} />
          </div>
        </summary>
        <div class="row-more">
          <Markdown text={schedule.details} />
          <h3 class="label">{t('Latest runs', '最近的运行')}</h3>
          <Markdown text={runs.join('\n')} />
        </div>
      </details>
      <Actions actions={schedule.actions} about={name} />
    </li>
  );
}

import type { VNode } from 'preact';
import type { SchedulesPage } from '../../feature-api.ts';
import { Actions, Badge, EmptyState, MoreButton, Page } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t, zonedTimeOf } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';

export function Schedules({ title }: { title: string }): VNode {
  const live = usePages<SchedulesPage>('schedules');
  const section = (heading: string, schedules: SchedulesPage['schedules']): VNode | false =>
    schedules.length > 0 && (
      <>
        <h2 class="label">{heading}</h2>
        <ul class="rows">
          {schedules.map((schedule) => (
            <Row key={schedule.code} schedule={schedule} />
          ))}
        </ul>
      </>
    );
  return (
    <Page
      title={title}
      detail={t('Reminders, watches, and tasks that run by themselves', '提醒、监控，以及到点自动运行的任务')}
      live={live}
    >
      {(pages) => {
        const all = pages.flatMap(({ schedules }) => schedules);
        return all.length === 0 ? (
          <EmptyState icon="clock" title={t('Nothing is scheduled', '还没有定时任务')}>
            {t(
              'Ask in any chat: “Every night at 2, check the disk”, or “Tell me when my site is down.”',
              '在任意聊天里说一句就行：“每天凌晨 2 点检查一下磁盘”，或者“网站挂了就告诉我”。',
            )}
          </EmptyState>
        ) : (
          <>
            {section(
              t('Watches', '监控'),
              all.filter(({ isWatch }) => isWatch),
            )}
            {section(
              t('Reminders and tasks', '提醒和任务'),
              all.filter(({ isWatch }) => !isWatch),
            )}
            <MoreButton onClick={live.more} />
          </>
        );
      }}
    </Page>
  );
}

function Row({ schedule }: { schedule: SchedulesPage['schedules'][number] }): VNode {
  const { name, state, nextAt, zone, runs, isFailing, isWatch } = schedule;
  const states = {
    active: t('Active', '已启用'),
    paused: t('Paused', '已暂停'),
    finished: t('Finished', '已结束'),
  };
  const next = nextAt && zonedTimeOf(nextAt, zone);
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
          {!isWatch && (
            <p class="meta">{next ? t(`Next: ${next}`, `下次：${next}`) : t('No run is due', '暂无下次运行')}</p>
          )}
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

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clipped } from '../../../i18n/format.ts';
import type { JobsPage } from '../../api.ts';
import { ActionButton } from '../kit/action.tsx';
import { Code } from '../kit/code.tsx';
import { Badge, Disclosure, EmptyState, Page, Pending, type Tone } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t, timeOf, titleOf } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { press } from '../kit/press.ts';
import { sessionHref } from '../route.ts';

const LOG_EVERY_MS = 1000;
/** Within this distance of its end, a log keeps scrolling to new lines. */
const NEAR_PX = 30;

type Job = JobsPage['jobs'][number];

export function Jobs({ title }: { title: string }): VNode {
  return (
    <Page
      title={title}
      detail={t('Commands that run in the background', '在后台运行的命令')}
      live={useLive<JobsPage>('jobs')}
    >
      {({ jobs }) =>
        jobs.length === 0 ? (
          <EmptyState icon="terminal" title={t('No jobs', '没有后台作业')}>
            {t(
              'Say “Start the dev server”, and its output shows here.',
              '说一句“启动开发服务器”，它的输出就会显示在这里。',
            )}
          </EmptyState>
        ) : (
          <ul class="rows">
            {jobs.map((job) => (
              <Row key={job.id} job={job} />
            ))}
          </ul>
        )
      }
    </Page>
  );
}

function stateOf({ state, exitCode }: Job): [Tone, string] {
  if (state === 'running') return ['good', t('Running', '运行中')];
  if (state === 'stopped') return ['quiet', t('Stopped', '已停止')];
  if (exitCode) return ['bad', t(`Failed, exit code ${exitCode}`, `失败，退出码 ${exitCode}`)];
  return ['quiet', exitCode === 0 ? t('Done', '已完成') : t('Ended', '已结束')];
}

function Row({ job }: { job: Job }): VNode {
  const { id, command, folder, session, startedAt, state, stop } = job;
  const [tone, word] = stateOf(job);
  const verb = t('Stop', '停止');
  const summary = (
    <>
      <span class="row-head">
        <strong>{id}</strong>
        <span class="subject">{command}</span>
        <Badge tone={tone}>{word}</Badge>
        <Icon name="right" />
      </span>
      <span class="meta">{`${timeOf(startedAt)} · ${folder}`}</span>
    </>
  );
  return (
    <li class="job">
      <Disclosure summary={summary}>
        <Log job={job} />
      </Disclosure>
      <div class="buttons">
        <a class="grows meta" href={sessionHref(session.code)}>
          {titleOf(session)}
        </a>
        {state === 'running' && (
          <ActionButton class="button small danger" ask={{ verb, name: clipped(command, 80) }} act={() => press(stop)}>
            {verb}
          </ActionButton>
        )}
      </div>
    </li>
  );
}

function Log({ job: { id, state } }: { job: Job }): VNode {
  const live = useLive<{ log: string }>(`jobs/${id}`, state === 'running' ? LOG_EVERY_MS : 'on-change');
  const box = useRef<HTMLDivElement>(null);
  const pre = box.current?.querySelector('pre');
  // Measured before the new lines are drawn.
  const follows = !pre || pre.scrollHeight - pre.scrollTop - pre.clientHeight < NEAR_PX;
  useLayoutEffect(() => {
    const log = box.current?.querySelector('pre');
    if (follows) log?.scrollTo({ top: log.scrollHeight });
  }, [live.data?.log]);
  return (
    <div ref={box}>
      <Pending live={live} />
      {live.data && <Code text={live.data.log.trimEnd() || t('It has printed nothing.', '没有输出。')} />}
    </div>
  );
}

// The session's project, its trust, and the other projects that it can move to.
import type { VNode } from 'preact';
import { code } from '../../../i18n/markdown.ts';
import type { ProjectsPage, ProjectView, SessionView } from '../../api.ts';
import { ActionButton } from '../kit/action.tsx';
import { Badge, Pending } from '../kit/components.tsx';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { confirm } from '../kit/notices.tsx';
import { press } from '../kit/press.ts';
import { PathForm } from './panel.tsx';

export function TrustBadge({ isTrusted }: Pick<ProjectView, 'isTrusted'>): VNode {
  return (
    <Badge tone={isTrusted ? 'good' : 'quiet'}>{isTrusted ? t('Trusted', '已信任') : t('Not trusted', '未信任')}</Badge>
  );
}

function TrustButton({
  project: { name, path, isTrusted },
  session,
}: {
  project: ProjectView;
  session: string;
}): VNode {
  const verb = isTrusted ? t('Stop trusting', '取消信任') : t('Trust', '信任');
  const effect = isTrusted
    ? t(
        'Edits and commands there ask again, and its sandboxed jobs are stopped.',
        '其中的修改和命令将恢复询问，沙箱里的后台作业会被停止。',
      )
    : t(
        'Edits and commands there run unasked, in a sandbox, and can be undone. A new host, a secret file or full access still asks.',
        '其中的修改和命令将在沙箱中直接运行，可以撤销。访问新网站、机密文件或需要完全访问时仍会询问。',
      );
  return (
    <ActionButton
      key={`${verb} ${path}`}
      ask={{ verb, name, detail: `${code(path)}\n\n${effect}` }}
      act={() => press(`/trust ${isTrusted ? 'off' : 'on'} "${path}"`, session)}
    >
      <Icon name="shield" />
      {verb}
    </ActionButton>
  );
}

export function Projects({ view }: { view: SessionView }): VNode {
  const { project } = view;
  const live = useLive<ProjectsPage>('projects');

  async function move(command: string, name: string): Promise<boolean> {
    const detail = t(
      'The task in hand is for the present folder, and will be stopped.',
      '当前任务是针对原文件夹的，会被停止。',
    );
    if (view.state !== 'idle' && !(await confirm({ verb: t('Switch to', '切换到'), name, detail }))) return false;
    return press(command, view.code);
  }

  return (
    <>
      <h2 class="label">{t('Project', '当前项目')}</h2>
      {project ? (
        <>
          <code>{project.path}</code>
          <div class="buttons">
            <TrustButton project={project} session={view.code} />
            <ActionButton act={() => move('/project off', t('no project', '无项目'))}>
              {t('Leave', '退出项目')}
            </ActionButton>
          </div>
        </>
      ) : (
        <p class="hint">{t('This session works in no project.', '本会话还没有选择项目。')}</p>
      )}
      <h2 class="label">{t('Switch to', '切换到')}</h2>
      <PathForm
        name={`project:${view.code}`}
        label={t('Path of a project', '项目的路径')}
        verb={t('Open', '打开')}
        onSubmit={(path) => move(`/project set ${path}`, path)}
      />
      <Pending live={live} />
      {live.data?.projects.map(({ name, path, isTrusted, isMissing, open }) => (
        <ActionButton key={path} class="project" disabled={isMissing} act={() => move(open, name)}>
          <span class="row-head">
            <strong class="grows">{name}</strong>
            {isMissing ? <Badge tone="bad">{t('Missing', '已不存在')}</Badge> : isTrusted && <TrustBadge isTrusted />}
            {path === project?.path && <Icon name="check" />}
          </span>
          <code class="meta">{path}</code>
        </ActionButton>
      ))}
    </>
  );
}

import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { dollars } from '../../../i18n/format.ts';
import type { SessionSummary, SessionView } from '../../api.ts';
import { ActionButton } from '../kit/action.tsx';
import { channelName } from '../kit/channel-names.ts';
import { Header } from '../kit/components.tsx';
import { download } from '../kit/download.ts';
import { get } from '../kit/gateway.ts';
import { Icon, IconButton } from '../kit/icon.tsx';
import { t, titleOf } from '../kit/language.ts';
import { Markdown } from '../kit/markdown.tsx';
import type { Question } from '../kit/notices.tsx';
import { press } from '../kit/press.ts';
import { TrustBadge } from './projects.tsx';

export type PanelName = 'project' | 'folders';

export function kindOf({ channel, kind }: SessionSummary): string {
  const kinds = { group: t('group', '群聊'), guest: t('guest', '访客'), automation: t('scheduled', '定时任务') };
  return kind === 'private' ? channelName(channel) : `${channelName(channel)} · ${kinds[kind]}`;
}

interface Props {
  view: SessionView;
  panel: PanelName | undefined;
  onToggle: (panel: PanelName) => void;
}

export function SessionHeader({ view, panel, onToggle }: Props): VNode {
  const { code, project, engine } = view;
  const deleteCommand = useRef('');

  async function exportIt(): Promise<void> {
    const { name, markdown } = await get<{ name: string; markdown: string }>(`exports/${code}`);
    download(name, markdown);
  }
  async function deleteQuestion(): Promise<Question> {
    const { question, command } = await get<{ question: string; command: string }>(`deletions/${code}`);
    deleteCommand.current = command;
    return { verb: t('Permanently delete', '永久删除'), name: titleOf(view), detail: question };
  }

  const detail = (
    <>
      <button
        type="button"
        class="project-chip"
        aria-expanded={panel === 'project'}
        onClick={() => onToggle('project')}
      >
        <span class="grows">{project?.name ?? t('Choose a project', '选择项目')}</span>
        {project && <TrustBadge {...project} />}
        <Icon name="down" />
      </button>
      {engine && <Markdown text={engine} />}
      <span class="grows session-facts">{`${kindOf(view)} · ${code} · ${dollars(view.usd)}`}</span>
    </>
  );
  return (
    <Header title={titleOf(view)} detail={detail}>
      {view.title && (
        <>
          <ActionButton class="icon-button" label={t('Export as Markdown', '导出为 Markdown')} act={exportIt}>
            <Icon name="download" />
          </ActionButton>
          <ActionButton
            class="icon-button"
            label={t('Delete this session', '删除本会话')}
            ask={deleteQuestion}
            act={() => press(deleteCommand.current, code)}
          >
            <Icon name="trash" />
          </ActionButton>
        </>
      )}
      <IconButton
        icon="folder"
        label={t('Folders and files', '文件夹和文件')}
        expanded={panel === 'folders'}
        onClick={() => onToggle('folders')}
      />
    </Header>
  );
}

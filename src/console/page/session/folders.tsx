import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FilesPage, SessionView } from '../../api.ts';
import { DeleteButton, MoreButton, Pending } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { press } from '../kit/press.ts';
import { FileButton } from './attachment.tsx';
import { PathForm } from './panel.tsx';

export function Folders({ view }: { view: SessionView }): VNode {
  const live = usePages<FilesPage>(`session-files/${view.code}`);
  const total = live.data?.[0]?.total;
  const [isReadOnly, setReadOnly] = useState(false);
  const roles = {
    working: t('Working folder', '工作目录'),
    session: t('This session’s own', '本会话专用'),
    notes: t('Notes', '笔记'),
    added: t('Added', '另外添加'),
  };
  return (
    <>
      <h2 class="label">{t('Folders', '文件夹')}</h2>
      <ul>
        {view.folders.map(({ path, role, readOnly, remove }) => (
          <li key={path}>
            <div>
              <code>{path}</code>
              <p class="meta">{readOnly ? `${roles[role]} · ${t('read only', '只读')}` : roles[role]}</p>
            </div>
            {remove && <DeleteButton name={path} verb={t('Remove', '移除')} act={() => press(remove, view.code)} />}
          </li>
        ))}
      </ul>
      <PathForm
        name={`folder:${view.code}`}
        label={t('Path of a folder to add', '要添加的文件夹路径')}
        verb={t('Add', '添加')}
        onSubmit={(path) => press(`/folder add ${path}${isReadOnly ? ' read-only' : ''}`, view.code)}
      >
        <label class="tick hint">
          <input type="checkbox" checked={isReadOnly} onChange={() => setReadOnly(!isReadOnly)} />
          {t('Read only', '只读')}
        </label>
      </PathForm>
      <h2 class="label">{total ? t(`Files (${total})`, `文件（${total}）`) : t('Files', '文件')}</h2>
      <Pending live={live} />
      {live.data?.flatMap(({ files }) =>
        files.map((file) => <FileButton key={file.ref} file={file} folder={file.folder} />),
      )}
      <MoreButton onClick={live.more} />
      {total === 0 && (
        <p class="hint">
          {t('What you attach and what the agent makes for you show here.', '你上传的和助手生成的文件会显示在这里。')}
        </p>
      )}
    </>
  );
}

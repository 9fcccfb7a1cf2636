import type { VNode } from 'preact';
import type { SessionView } from '../../api.ts';
import { DeleteButton } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import { press } from '../kit/press.ts';
import { FileButton } from './attachment.tsx';

export function Folders({ view }: { view: SessionView }): VNode {
  const roles = {
    working: t('Working folder', '工作目录'),
    session: t('This session’s own', '本会话专用'),
    notes: t('Notes', '笔记'),
    added: t('Added', '另外添加'),
  };
  return (
    <aside class="folders" aria-label={t('Folders and files', '文件夹和文件')}>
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
      <h2 class="label">{t('Files', '文件')}</h2>
      {view.files.map((file) => (
        <FileButton key={file.ref} file={file} />
      ))}
      {view.files.length === 0 && (
        <p class="hint">
          {t('What you attach and what the agent makes for you show here.', '你上传的和助手生成的文件会显示在这里。')}
        </p>
      )}
    </aside>
  );
}

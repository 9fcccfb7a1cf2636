// The console's page for the knowledge base. Its actions are those of /knowledge.
import { type Finding, ok } from '../../checks/finding.ts';
import { typedPath } from '../../commands/parse.ts';
import type { ActionContext, Panel, Row, SettingsPage } from '../../console/settings/contract.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { documentCountText } from './imports.ts';
import type { KnowledgeBase } from './knowledge-base.ts';

const SEARCH: Panel = {
  id: 'search',
  actions: [
    {
      id: 'search',
      label: t('Search', '搜索'),
      input: { label: t('Words to look for', '要查找的关键词') },
      run: ({ input, command }) => command('knowledge', `search ${input}`),
    },
  ],
};

async function add({ input, command }: ActionContext): Promise<Finding> {
  if (!typedPath(input).startsWith('/'))
    throw new Problem(t('Give a full path, or one that starts with ~/.', '请填写完整路径，或以 ~/ 开头的路径。'));
  await command('knowledge', `add ${input}`);
  return ok(t('Added. Its documents are listed as they are read.', '已添加，读取完的文档会显示在列表中。'));
}

export function knowledgeSettings({ store, imports }: KnowledgeBase): SettingsPage {
  const rows = (): Row[] =>
    store.sources().map(({ source, documents, unreadable }) => ({
      id: source,
      title: tildePath(source),
      detail: joined(
        [documentCountText(documents), unreadable > 0 && t(`${unreadable} unreadable`, `${unreadable} 份无法读取`)],
        ' · ',
      ),
      actions: [
        {
          id: source,
          label: t('Remove', '移除'),
          removes: tildePath(source),
          run: ({ command }) => command('knowledge', `remove ${source}`),
        },
      ],
    }));
  const input = {
    label: t('A file or folder on this computer', '这台电脑上的文件或文件夹'),
    placeholder: '~/Documents/manuals',
  };
  return {
    name: 'knowledge',
    title: t('Knowledge', '知识库'),
    summary: t('Documents that the agent searches first', '助手会优先查阅的文档'),
    groups: () => [
      {
        title: t('Documents', '文档'),
        note: t('The index is local. Removing something deletes no file.', '索引保存在本机。移除不会删除原文件。'),
        panels: [
          {
            id: 'sources',
            note: imports.current() && t('An import is under way.', '有导入正在进行。'),
            rows: rows(),
            actions: [{ id: 'add', label: t('Add', '添加'), input, run: add }],
          },
        ],
      },
      { title: t('Try a search', '试着搜索'), panels: [SEARCH] },
    ],
  };
}

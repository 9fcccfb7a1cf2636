import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clipped } from '../../../i18n/format.ts';
import { plain } from '../../../i18n/markdown.ts';
import type { MemoriesPage } from '../../feature-api.ts';
import { DeleteButton, EarlierButton, EmptyState, NoMatch, Page, Search } from '../kit/components.tsx';
import { dateOf, t } from '../kit/language.ts';
import { usePages } from '../kit/live.ts';
import { press } from '../kit/press.ts';

export function Memories({ title }: { title: string }): VNode {
  const [query, setQuery] = useState('');
  const live = usePages<MemoriesPage>('memories', query.trim());
  const none = (
    <EmptyState icon="memory" title={t('Nothing is remembered yet', '还没有记忆')}>
      {t(
        'Say “Remember that I deploy on Fridays”, and later sessions will know.',
        '说一句“记住我每周五发版”，以后的会话就都知道了。',
      )}
    </EmptyState>
  );
  return (
    <Page
      title={title}
      detail={t('What the agent remembers', '助手记住的内容')}
      live={live}
      tools={<Search label={t('Search memories', '搜索记忆')} value={query} onInput={setQuery} />}
    >
      {(pages) => {
        const memories = pages.flatMap((page) => page.memories);
        if (memories.length === 0) return query ? <NoMatch /> : none;
        return (
          <>
            <ul class="rows">
              {memories.map(({ id, kind, title, content, project, savedAt, remove }) => (
                <li key={id}>
                  <div class="row-head">
                    <h2 class="grows">{title}</h2>
                    <DeleteButton name={title} detail={plain(clipped(content, 300))} act={() => press(remove)} />
                  </div>
                  <p class="verbatim">{content}</p>
                  <p class="meta">{[kind, project, dateOf(savedAt)].filter(Boolean).join(' · ')}</p>
                </li>
              ))}
            </ul>
            <EarlierButton onClick={live.more} />
          </>
        );
      }}
    </Page>
  );
}

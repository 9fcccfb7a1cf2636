import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { code } from '../../../i18n/markdown.ts';
import type { SkillsPage } from '../../feature-api.ts';
import { Badge, DeleteButton, Disclosure, EmptyState, NoMatch, Page, Search } from '../kit/components.tsx';
import { change } from '../kit/gateway.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { Markdown } from '../kit/markdown.tsx';

export function Skills({ title }: { title: string }): VNode {
  const [query, setQuery] = useState('');
  const none = (
    <EmptyState icon="skill" title={t('No skills yet', '还没有技能')}>
      {t('After a job well done, say “Save this as a skill”.', '做完一件事后，说一句“把这个存成技能”即可。')}
    </EmptyState>
  );
  return (
    <Page
      title={title}
      detail={t('Know-how that the agent loads when a task calls for it', '助手在需要时才加载的做事方法')}
      live={useLive<SkillsPage>(`skills?q=${encodeURIComponent(query.trim())}`)}
      tools={<Search label={t('Search skills', '搜索技能')} value={query} onInput={setQuery} />}
    >
      {({ skills }) => {
        if (skills.length === 0) return query ? <NoMatch /> : none;
        return (
          <ul class="rows">
            {skills.map((skill) => (
              <Row key={skill.id} skill={skill} />
            ))}
          </ul>
        );
      }}
    </Page>
  );
}

function Row({ skill }: { skill: SkillsPage['skills'][number] }): VNode {
  const { id, name, description, origin, folder, body, fault } = skill;
  const origins = { own: t('Yours', '自建'), added: t('Added', '已添加'), 'built-in': t('Built in', '内置') };
  const summary = (
    <span class="meta">
      {t('Instructions', '查看内容')} <Icon name="right" />
    </span>
  );
  return (
    <li>
      <div class="row-head">
        <h2>{name}</h2>
        <span class="grows">
          <Badge>{origins[origin]}</Badge>
        </span>
        {origin === 'own' && (
          <DeleteButton
            name={name}
            detail={t(
              `The folder ${code(folder)} is deleted, with all in it.`,
              `文件夹 ${code(folder)} 及其中的内容将被删除。`,
            )}
            act={() => change('DELETE', `skills/${id}`)}
          />
        )}
      </div>
      <p class="hint">{description}</p>
      {fault && <p class="fault">{fault}</p>}
      {origin !== 'built-in' && <p class="meta">{folder}</p>}
      {body && (
        <Disclosure summary={summary}>
          <Markdown text={body} />
        </Disclosure>
      )}
    </li>
  );
}

import type { VNode } from 'preact';
import type { SkillsPage } from '../../feature-api.ts';
import { Badge, DeleteButton, EmptyState, Page } from '../kit/components.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { press } from '../kit/press.ts';

export function Skills({ title }: { title: string }): VNode {
  const origins = { own: t('Yours', '自建'), added: t('Added', '已添加'), 'built-in': t('Built in', '内置') };
  return (
    <Page
      title={title}
      detail={t('Know-how that the agent loads when a task calls for it', '助手在需要时才加载的做事方法')}
      live={useLive<SkillsPage>('skills')}
    >
      {({ skills }) =>
        skills.length === 0 ? (
          <EmptyState icon="skill" title={t('No skills yet', '还没有技能')}>
            {t('After a job well done, say “Save this as a skill”.', '做完一件事后，说一句“把这个存成技能”即可。')}
          </EmptyState>
        ) : (
          <ul class="rows">
            {skills.map(({ name, description, origin, source, fault, remove }) => (
              <li key={`${source} ${name}`}>
                <div class="row-head">
                  <h2>{name}</h2>
                  <span class="grows">
                    <Badge>{origins[origin]}</Badge>
                  </span>
                  {remove && <DeleteButton name={name} act={() => press(remove)} />}
                </div>
                <p class="hint">{description}</p>
                {fault && <p class="fault">{fault}</p>}
                {origin !== 'built-in' && <p class="meta">{source}</p>}
              </li>
            ))}
          </ul>
        )
      }
    </Page>
  );
}

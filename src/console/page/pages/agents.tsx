import type { VNode } from 'preact';
import type { AgentsPage, AgentView } from '../../feature-api.ts';
import { useDraft } from '../kit/cell.ts';
import { Badge, DeleteButton, Page } from '../kit/components.tsx';
import { change } from '../kit/gateway.ts';
import { Icon } from '../kit/icon.tsx';
import { t } from '../kit/language.ts';
import { useLive } from '../kit/live.ts';
import { type AgentDraft, AgentForm, agentPath } from './agent-form.tsx';

export function Agents({ title }: { title: string }): VNode {
  const draft = useDraft<AgentDraft | undefined>('agent', undefined);
  const edit = (editing?: AgentDraft): void => {
    draft.value = editing;
  };
  return (
    <Page
      title={title}
      detail={t('Each has its own instructions, model and tools', '每个助手都有自己的设定、模型和工具')}
      live={useLive<AgentsPage>('agents')}
    >
      {(page) => {
        if (draft.value) return <AgentForm page={page} agent={draft.value} onChange={edit} />;
        const blank = {
          name: '',
          description: '',
          persona: '',
          tools: page.tools.map(({ name }) => name),
        };
        return (
          <>
            <div class="buttons">
              <button type="button" class="button success" onClick={() => edit(blank)}>
                <Icon name="plus" />
                {t('New agent', '新建助手')}
              </button>
            </div>
            <ul class="rows">
              {page.agents.map((agent) => (
                <Row key={agent.name} agent={agent} page={page} onEdit={edit} />
              ))}
            </ul>
          </>
        );
      }}
    </Page>
  );
}

function freeName(original: string, { agents }: AgentsPage): string {
  let number = 2;
  while (agents.some(({ name }) => name === `${original}-${number}`)) number++;
  return `${original}-${number}`;
}

function Row({
  agent,
  page,
  onEdit,
}: {
  agent: AgentView;
  page: AgentsPage;
  onEdit: (editing: AgentDraft) => void;
}): VNode {
  const { origin, inUse, ...fields } = agent;
  const { name, tools } = agent;
  const isStored = origin === 'stored';
  const origins = {
    stored: t('Yours', '自建'),
    config: t('From the config', '来自配置'),
    'built-in': t('Built in', '内置'),
  };
  const count = t(`${tools.length} of ${page.tools.length} tools`, `可用 ${tools.length}/${page.tools.length} 个工具`);
  const mode = page.modes.find(({ value }) => value === agent.mode)?.label;
  const opener = (verb: string, draft: AgentDraft): VNode => (
    <button type="button" class="button small" aria-label={`${verb} ${name}`} onClick={() => onEdit(draft)}>
      {verb}
    </button>
  );
  return (
    <li>
      <div class="row-head">
        <h2>{name}</h2>
        <span class="grows">
          <Badge>{origins[origin]}</Badge>
        </span>
        {isStored && <DeleteButton name={name} detail={inUse} act={() => change('DELETE', agentPath(name))} />}
        {opener(t('Copy', '复制'), { ...fields, version: undefined, name: freeName(name, page) })}
        {isStored && opener(t('Edit', '修改'), fields)}
      </div>
      {agent.description && <p class="hint">{agent.description}</p>}
      <details>
        <summary class="meta">
          {[agent.model, mode, count].filter(Boolean).join(' · ')} <Icon name="right" />
        </summary>
        <p class="tool-names">
          {tools.map((tool) => (
            <code key={tool}>{tool}</code>
          ))}
        </p>
      </details>
    </li>
  );
}

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Choice } from '../../api.ts';
import type { AgentsPage, AgentView } from '../../feature-api.ts';
import { useAction } from '../kit/action.tsx';
import { change } from '../kit/gateway.ts';
import { t } from '../kit/language.ts';
import { Markdown } from '../kit/markdown.tsx';
import { confirm } from '../kit/notices.tsx';

/** A new agent has no `version`. */
export type AgentDraft = Omit<AgentView, 'origin' | 'inUse'>;

export const agentPath = (name: string): string => `agents/${encodeURIComponent(name)}`;

interface Props {
  page: AgentsPage;
  agent: AgentDraft;
  /** Called without an agent when the form closes. */
  onChange: (agent?: AgentDraft) => void;
}

export function AgentForm({ page, agent, onChange }: Props): VNode {
  const { isRunning, run } = useAction();
  const first = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => first.current?.focus(), []);
  const fieldProps = (key: 'name' | 'description' | 'persona' | 'model' | 'mode') => ({
    class: 'field',
    value: agent[key] ?? '',
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange({ ...agent, [key]: currentTarget.value }),
  });
  const select = (key: 'model' | 'mode', label: string, choices: Choice[]): VNode => {
    const own = agent[key];
    const unlisted = own && !choices.some(({ value }) => value === own) ? [{ value: own, label: own }] : [];
    return (
      <label>
        {label}
        <select {...fieldProps(key)}>
          {[{ value: '', label: t('As the session', '跟随会话') }, ...unlisted, ...choices].map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
    );
  };

  function save(event: Event): void {
    event.preventDefault();
    void run(async () => {
      const { name, model, mode, otherLimits: _, ...rest } = agent;
      const stored = agent.version === undefined ? undefined : page.agents.find((each) => each.name === name);
      const detail = stored
        ? t(
            'It was changed elsewhere meanwhile. Saving replaces that change.',
            '它刚刚在别处被修改过，保存会覆盖那次修改。',
          )
        : t('It was deleted meanwhile. Saving brings it back.', '它刚刚被删除了，保存会重新创建。');
      if (stored?.version !== agent.version && !(await confirm({ verb: t('Save', '保存'), name, detail }))) return;
      const form = { ...rest, model: model || undefined, mode: mode || undefined, version: stored?.version };
      await change('PUT', agentPath(name.trim()), form);
      onChange(undefined);
    });
  }

  return (
    <form class="agent-form" onSubmit={save}>
      <div class="pair">
        <label>
          {t('Name', '名称')}
          <input ref={first} required readOnly={agent.version !== undefined} {...fieldProps('name')} />
        </label>
        <label>
          {t('What it is for', '用途')}
          <input {...fieldProps('description')} />
        </label>
        {select('model', t('Model', '模型'), page.models)}
        {select('mode', t('Mode', '审批模式'), page.modes)}
      </div>
      <label>
        {t('Instructions', '设定')}
        <textarea rows={4} {...fieldProps('persona')} />
      </label>
      <h2 class="label">{t('Tools that it may use', '可以使用的工具')}</h2>
      <Checklist all={page.tools} chosen={agent.tools} onChange={(tools) => onChange({ ...agent, tools })} />
      {agent.otherLimits && (
        <div class="hint">
          <Markdown text={agent.otherLimits} />
        </div>
      )}
      <div class="buttons">
        <button type="submit" class="button success" aria-disabled={isRunning}>
          {t('Save', '保存')}
        </button>
        <button type="button" class="button" onClick={() => onChange(undefined)}>
          {t('Cancel', '取消')}
        </button>
      </div>
    </form>
  );
}

function Checklist({
  all,
  chosen,
  onChange,
}: {
  all: AgentsPage['tools'];
  chosen: string[];
  onChange: (tools: string[]) => void;
}): VNode {
  const checkbox = (label: string, names: string[]): VNode => {
    const count = names.filter((name) => chosen.includes(name)).length;
    const others = chosen.filter((name) => !names.includes(name));
    return (
      <label key={label} class="tick">
        <input
          type="checkbox"
          checked={count === names.length}
          indeterminate={count > 0 && count < names.length}
          onChange={() => onChange(count === names.length ? others : [...others, ...names])}
        />
        {label}
      </label>
    );
  };
  return (
    <div class="checklist">
      {checkbox(
        t('All tools', '全部工具'),
        all.map(({ name }) => name),
      )}
      {[...new Set(all.map(({ group }) => group))].map((group) => {
        const names = all.filter((tool) => tool.group === group).map(({ name }) => name);
        return (
          <fieldset key={group}>
            <legend>{checkbox(group, names)}</legend>
            {names.map((name) => checkbox(name, [name]))}
          </fieldset>
        );
      })}
    </div>
  );
}

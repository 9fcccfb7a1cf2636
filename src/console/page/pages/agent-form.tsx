import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Choice } from '../../api.ts';
import type { AgentsPage, AgentView } from '../../feature-api.ts';
import { change } from '../kit/gateway.ts';
import { attempt } from '../kit/notices.tsx';
import { t } from '../kit/words.ts';

export type Editing = Omit<AgentView, 'origin'> & { isNew: boolean };

export const agentPath = (name: string): string => `agents/${encodeURIComponent(name)}`;

interface Props {
  page: AgentsPage;
  agent: Editing;
  /** With nothing, the form is done with. */
  onChange: (agent?: Editing) => void;
}

export function AgentForm({ page, agent, onChange }: Props): VNode {
  const first = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => first.current?.focus(), []);
  const bound = (key: 'name' | 'description' | 'persona' | 'model' | 'mode') => ({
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
        <select {...bound(key)}>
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
    const { isNew, name, model, mode, ...rest } = agent;
    void attempt(async () => {
      if (isNew && page.agents.some((each) => each.name.toLowerCase() === name.trim().toLowerCase())) {
        throw new Error(
          t(`There is already an agent named ${name}. Pick another name.`, `已经有名为 ${name} 的助手了，请换个名字。`),
        );
      }
      await change('PUT', agentPath(name.trim()), { ...rest, model: model || undefined, mode: mode || undefined });
      onChange(undefined);
    });
  }

  return (
    <form class="agent-form" onSubmit={save}>
      <div class="pair">
        <label>
          {t('Name', '名称')}
          <input ref={first} required readOnly={!agent.isNew} {...bound('name')} />
        </label>
        <label>
          {t('What it is for', '用途')}
          <input {...bound('description')} />
        </label>
        {select('model', t('Model', '模型'), page.models)}
        {select('mode', t('Mode', '审批模式'), page.modes)}
      </div>
      <label>
        {t('Instructions', '设定')}
        <textarea rows={4} {...bound('persona')} />
      </label>
      <h2 class="label">{t('Tools that it may use', '可以使用的工具')}</h2>
      <Checklist all={page.tools} chosen={agent.tools} onChange={(tools) => onChange({ ...agent, tools })} />
      <div class="buttons">
        <button type="submit" class="button success">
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
  const box = (label: string, names: string[]): VNode => {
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
      {box(
        t('All tools', '全部工具'),
        all.map(({ name }) => name),
      )}
      {[...new Set(all.map(({ group }) => group))].map((group) => {
        const names = all.filter((tool) => tool.group === group).map(({ name }) => name);
        return (
          <fieldset key={group}>
            <legend>{box(group, names)}</legend>
            {names.map((name) => box(name, [name]))}
          </fieldset>
        );
      })}
    </div>
  );
}

import type { Agents } from '../../agent/agents.ts';
import { quoted } from '../../agent/blocks.ts';
import { MODE_NAMES, THINKING_NAMES } from '../../agent/labels.ts';
import type { Models } from '../../agent/models/models.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { defineTool, type Plan, type Preview, type Tool } from '../../tools/contract.ts';
import { type AgentChanges, agentInput, applyChanges, type Bounds, isNoLooser, isWithinBounds } from './changes.ts';
import { usageOf } from './usage.ts';
import { deletionWarnings, toolLines } from './views.ts';

type Dependencies = Pick<Core, 'agents' | 'sessions' | 'settings' | 'models' | 'services' | 'freshConfig'>;

function previewOf(name: string, { description, persona, mode = 'ask', model, thinking, tools }: AgentConfig): Preview {
  const lines: (Text | '' | undefined)[] = [
    verbatim(`**${plain(name)}**${description ? ` · ${plain(description)}` : ''}`),
    t(`Mode: ${MODE_NAMES[mode].en}`, `模式：${MODE_NAMES[mode].zh}`),
    model ? t(`Model: ${code(model)}`, `模型：${code(model)}`) : t("Model: the session's", '模型：跟随会话'),
    thinking && t(`Thinking: ${THINKING_NAMES[thinking].en}`, `思考强度：${THINKING_NAMES[thinking].zh}`),
    ...toolLines(tools),
  ];
  return { lines: lines.flatMap((line) => line || []), block: persona ? { language: '', text: persona } : undefined };
}

function requireAgent(agents: Agents, typed: string): [name: string, agent: AgentConfig] {
  const name = agents.named(typed) ?? typed;
  const found = agents.get(name);
  if (!found) throw new Error(`There is no agent ${quoted(typed)}. There are: ${[...agents.all().keys()].join(', ')}.`);
  return [name, found];
}

function planList(agents: Agents, typed: string | undefined): Plan {
  const lines = (typed ? [requireAgent(agents, typed)] : [...agents.all()]).map(
    ([name, { description, mode, model, thinking, tools, persona }]) =>
      quoted({
        name,
        origin: agents.origin(name),
        description,
        mode,
        model,
        thinking,
        ...tools,
        ...(typed && { persona }),
      }),
  );
  return { title: t('List agents', '查看助手'), subject: 'list', effects: [], run: () => ({ text: lines.join('\n') }) };
}

function requireEditable(agents: Agents, typed: string, bounds: Bounds): [name: string, agent: AgentConfig] {
  const [name, current] = requireAgent(agents, typed);
  agents.storable(name);
  if (!isWithinBounds(current, bounds))
    throw new Error(`${quoted(name)} has rights that this session lacks, so this session cannot change it.`);
  return [name, current];
}

function planSave(deps: Dependencies, name: string, next: AgentConfig, current?: AgentConfig): Plan {
  const { agents } = deps;
  // The change would make an approved automation run with another persona.
  const usedByAutomation = usageOf(deps, name).automations > 0;
  return {
    title: current ? t('Change an agent', '修改助手') : t('Create an agent', '创建助手'),
    subject: name,
    effects: [{ kind: usedByAutomation ? 'automate' : 'save' }],
    atomic: true,
    preview: () => ({ ...previewOf(name, next), fingerprint: JSON.stringify(current) }),
    run: () => ({
      text: `Saved ${quoted({ name, mode: next.mode, ...next.tools })}. The person picks it with /agent ${name}.`,
      commit: () => agents.save(name, next),
    }),
  };
}

function planCreate(deps: Dependencies, typed: string, changes: AgentChanges, bounds: Bounds): Plan {
  const { agents } = deps;
  const name = agents.storable(typed);
  if (agents.get(name)) throw new Error(`${quoted(name)} exists already. Use update, or another name.`);
  if (!changes.persona) throw new Error('Give a persona.');
  const { sessions, automations } = usageOf(deps, name);
  if (sessions + automations > 0)
    throw new Error(`A session or automation still names a deleted agent ${quoted(name)}. Use another name.`);
  const [next, previous] = [applyChanges(changes, undefined, bounds), agents.retired(name)];
  if (previous && !isNoLooser(next, previous, bounds.rules))
    throw new Error(`The deleted agent ${quoted(name)} had fewer rights than this. Use another name.`);
  return planSave(deps, name, next);
}

function planUpdate(deps: Dependencies, typed: string, changes: AgentChanges, bounds: Bounds): Plan {
  const { agents } = deps;
  const [name, current] = requireEditable(agents, typed, bounds);
  if (Object.keys(changes).length === 0) throw new Error('Give what should change.');
  const next = applyChanges(changes, current, bounds);
  if (!isNoLooser(next, current, bounds.rules))
    throw new Error("An update can only narrow an agent's mode and tools. For more, create one with another name.");
  return planSave(deps, name, next, current);
}

function planDelete(deps: Dependencies, typed: string, sessionAgent: string | undefined, bounds: Bounds): Plan {
  const { agents } = deps;
  const [name, current] = requireEditable(agents, typed, bounds);
  if (name === sessionAgent)
    throw new Error(`That is this session's own agent. The owner can use /agent delete ${name}.`);
  return {
    title: t('Delete an agent', '删除助手'),
    subject: name,
    effects: [{ kind: 'save' }],
    atomic: true,
    preview: () => {
      const { block, lines = [] } = previewOf(name, current);
      return { block, lines: [...lines, ...deletionWarnings(usageOf(deps, name))] };
    },
    run: () => ({ text: `Deleted ${quoted(name)}.`, commit: () => agents.retire(name) }),
  };
}

function modelId(models: Models, typed: string): string {
  const found = models.resolve(typed);
  if ('model' in found) return found.model.id;
  const candidates = found.candidates.map(({ id }) => id).join(', ');
  throw new Error(`${quoted(typed)} is not exactly one model. Candidates: ${candidates}.`);
}

export function manageAgent(deps: Dependencies): Tool {
  return defineTool({
    name: 'manage_agent',
    description:
      'List, create, update or delete agents: named personas with a model, mode and tool limits. One never gets more rights than this session has, and an update cannot add any.',
    keywords: 'agent persona role expert assistant 助手 智能体 角色 人设 专家',
    input: agentInput,
    covers: t('any change to a saved agent', '对助手的任何增删改'),
    barredFrom: ['automation', 'child'],
    plan: ({ action, name, ...requested }, { callerId, audience }) => {
      if (audience === 'guest') throw new Error('A guest has spoken in this session, so it cannot manage agents.');
      const { agents, sessions, settings, models, freshConfig } = deps;
      if (action === 'list') return planList(agents, name);
      if (!name) throw new Error("Give the agent's name.");
      const session = sessions.byId(callerId);
      const bounds = { rights: settings.rights(session), rules: freshConfig().approval };
      if (action === 'delete') return planDelete(deps, name, settings.agentName(session), bounds);
      const changes = requested.model ? { ...requested, model: modelId(models, requested.model) } : requested;
      return (action === 'create' ? planCreate : planUpdate)(deps, name, changes, bounds);
    },
  });
}

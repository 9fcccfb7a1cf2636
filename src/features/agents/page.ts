// The console's Agents page. The console's user is an owner, so a change here needs no approval.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { MODE_NAMES } from '../../agent/labels.ts';
import { matchesTool } from '../../approval/rules.ts';
import { agent, builtInAgents } from '../../config/schema/agents.ts';
import { type AgentConfig, MODES } from '../../config/schema.ts';
import type { AgentsPage } from '../../console/feature-api.ts';
import { HttpProblem, jsonOf } from '../../console/http.ts';
import type { Query } from '../../console/routes.ts';
import { choicesOf, modelChoices } from '../../console/views/session.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t } from '../../i18n/text.ts';
import { hashOf } from '../../system/guard.ts';
import { usageOf } from './usage.ts';
import { deletionWarnings } from './views.ts';

/** These only find and call other tools, so allow and deny lists do not apply to them. */
const DISCOVERY_TOOLS = ['find_tools', 'call_tool'];

/** A tool goes in the first group that matches. */
const GROUPS: [names: RegExp, group: Text][] = [
  [/\*$/, t('Plugins and MCP servers', '插件和 MCP 服务器')],
  [/^(send_|ask_)|plan$/, t('Chat', '聊天')],
  [/memory|knowledge|skill/, t('Memory and knowledge', '记忆与知识')],
  [/image|chart/, t('Pictures', '图片')],
  [/^web_|browser|download/, t('Web', '网络')],
  [/file|folder|_dir|access/, t('Files', '文件')],
  [/^run_|python|process|desktop|system/, t('This computer', '这台电脑')],
  [/schedule|calendar/, t('Schedules', '日程')],
  [/agent|delegate|brainstorm|settings|connectors/, t('Agents and settings', '助手与设置')],
];
const OTHER = t('Other', '其他');

const agentForm = z.object({
  description: z.string().trim().max(200),
  persona: z.string().trim().max(20_000),
  model: z.string().optional(),
  mode: z.enum([...MODES, '']).optional(),
  tools: z.array(z.string()),
  base: agent.optional(),
  version: z.string().optional(),
});
const FIELDS = { description: t('What it is for', '用途'), persona: t('Instructions', '设定') };

type Dependencies = Pick<Core, 'agents' | 'toolbox' | 'models' | 'db' | 'services'>;

function toolNames({ toolbox }: Dependencies): string[] {
  const own = toolbox.names().filter((name) => !DISCOVERY_TOOLS.includes(name) && !toolbox.get(name)?.externalOnly);
  return [...own, ...toolbox.prefixes().map((prefix) => `${prefix}*`)];
}

function enabledTools({ allow, deny }: AgentConfig['tools'], names: string[]): string[] {
  return names.filter(
    (name) => (allow?.some((each) => matchesTool(each, name)) ?? true) && !deny.some((each) => matchesTool(each, name)),
  );
}

const versionOf = (definition: AgentConfig): string => hashOf(JSON.stringify(definition)).slice(0, 16);

function isNotShown(pattern: string, names: string[]): boolean {
  return !names.some((name) => matchesTool(pattern, name));
}

/** The limits that the form has no control for. */
function otherLimits({ tools, workspace }: AgentConfig, names: string[]): Text {
  const unlisted = (patterns: string[] = []): string[] => patterns.filter((each) => isNotShown(each, names)).map(code);
  const [allow, deny] = [unlisted(tools.allow), unlisted(tools.deny)];
  return joined([
    allow.length > 0 && t(`Also allowed: ${allow.join(', ')}`, `另外允许：${allow.join('、')}`),
    deny.length > 0 && t(`Never: ${deny.join(', ')}`, `禁用：${deny.join('、')}`),
    workspace !== undefined && t(`Working folder: ${code(workspace)}`, `工作文件夹：${code(workspace)}`),
  ]);
}

export function agentsPage(deps: Dependencies, { language }: Query): AgentsPage {
  const { agents } = deps;
  const names = toolNames(deps);
  return {
    agents: [...agents.all()].map(([name, definition]) => {
      const { description = '', persona = '', model, mode, tools } = definition;
      const origin = agents.origin(name) ?? 'stored';
      const summary = origin === 'built-in' ? builtInAgents().get(name)?.summary[language] : undefined;
      return {
        name,
        origin,
        description: summary ?? description,
        persona,
        model,
        mode,
        tools: enabledTools(tools, names),
        base: { ...definition, description: undefined, persona: undefined, summary: undefined },
        otherLimits: otherLimits(definition, names)[language],
        version: versionOf(definition),
        inUse: origin === 'stored' ? joined(deletionWarnings(usageOf(deps, name)))[language] : '',
      };
    }),
    tools: names.map((name) => ({
      name,
      group: (GROUPS.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER)[language],
    })),
    models: modelChoices(deps),
    modes: choicesOf(MODES, MODE_NAMES, language),
  };
}

/** Turns the ticked boxes into allow and deny lists. Patterns that match no tool on the page are kept. */
function toolListsFrom(
  chosen: string[],
  names: string[],
  previous: AgentConfig['tools'] | undefined,
): AgentConfig['tools'] {
  const before = previous ? enabledTools(previous, names) : names;
  if (before.length === new Set(chosen).size && before.every((name) => chosen.includes(name)))
    return previous ?? { deny: [] };
  const isKept = (pattern: string): boolean => isNotShown(pattern, names);
  return {
    allow: [...chosen, ...(previous?.allow?.filter(isKept) ?? [])],
    deny: previous?.deny.filter(isKept) ?? [],
  };
}

/** A form with no `version` makes a new agent. Any other changes only the agent that it was opened on. */
function refuseIfStale(name: string, stored: AgentConfig | undefined, version: string | undefined): void {
  if ((stored && versionOf(stored)) === version) return;
  throw new HttpProblem(
    409,
    version === undefined
      ? t(`There is already an agent named ${name}. Pick another name.`, `已经有名为 ${name} 的助手了，请换个名字。`)
      : t(
          `${name} was changed or deleted meanwhile, so nothing was saved.`,
          `${name} 刚刚被修改或删除了，因此没有保存。`,
        ),
  );
}

export async function saveAgent(deps: Dependencies, typed: string, request: IncomingMessage): Promise<void> {
  const form = await jsonOf(request, agentForm, FIELDS);
  const { agents, models, db } = deps;
  const [name, names] = [agents.storable(typed), toolNames(deps)];
  refuseIfStale(name, agents.get(name), form.version);
  const current = form.base ?? agents.get(name);
  const unknown = form.tools.find((tool) => !names.includes(tool));
  if (unknown !== undefined)
    throw new Problem(t(`There is no tool "${clipped(unknown, 60)}".`, `没有“${clipped(unknown, 60)}”这个工具。`));
  const model = form.model || undefined;
  if (model && model !== current?.model && !('model' in models.resolve(model)))
    throw new Problem(
      t(`"${clipped(model, 60)}" does not name one model.`, `“${clipped(model, 60)}”对应不到唯一的模型。`),
    );
  agents.save(name, {
    ...current,
    description: form.description || undefined,
    persona: form.persona || undefined,
    model,
    mode: form.mode || undefined,
    tools: toolListsFrom(form.tools, names, current?.tools),
  });
  await db.durable();
}

export async function removeAgent({ agents, db }: Dependencies, typed: string): Promise<void> {
  if (!agents.named(typed))
    throw new HttpProblem(
      404,
      t(`There is no agent "${clipped(typed, 60)}".`, `没有“${clipped(typed, 60)}”这个助手。`),
    );
  agents.remove(typed);
  await db.durable();
}

// The console's Agents page. The console's user is an owner, so a change here needs no approval.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { MODE_NAMES } from '../../agent/labels.ts';
import { matchesTool } from '../../approval/rules.ts';
import { builtInAgents } from '../../config/schema/agents.ts';
import { type AgentConfig, MODES } from '../../config/schema.ts';
import type { AgentsPage } from '../../console/feature-api.ts';
import { HttpProblem, jsonOf } from '../../console/http.ts';
import type { Query } from '../../console/routes.ts';
import { choicesOf, modelChoices } from '../../console/views/session.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';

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
});

type Dependencies = Pick<Core, 'agents' | 'toolbox' | 'models' | 'db'>;

function toolNames({ toolbox }: Dependencies): string[] {
  const own = toolbox.names().filter((name) => !DISCOVERY_TOOLS.includes(name) && !toolbox.get(name)?.externalOnly);
  return [...own, ...toolbox.prefixes().map((prefix) => `${prefix}*`)];
}

function enabledTools({ allow, deny }: AgentConfig['tools'], names: string[]): string[] {
  return names.filter(
    (name) => (allow?.some((each) => matchesTool(each, name)) ?? true) && !deny.some((each) => matchesTool(each, name)),
  );
}

export function agentsPage(deps: Dependencies, { language }: Query): AgentsPage {
  const { agents } = deps;
  const names = toolNames(deps);
  return {
    agents: [...agents.all()].map(([name, { description = '', persona = '', model, mode, tools }]) => {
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
  const isNotShown = (pattern: string): boolean => !names.some((name) => matchesTool(pattern, name));
  return {
    allow: [...chosen, ...(previous?.allow?.filter(isNotShown) ?? [])],
    deny: previous?.deny.filter(isNotShown) ?? [],
  };
}

export async function saveAgent(deps: Dependencies, typed: string, request: IncomingMessage): Promise<void> {
  const form = await jsonOf(request, agentForm);
  const { agents, models, db } = deps;
  const [name, names] = [agents.storable(typed), toolNames(deps)];
  const current = agents.get(name);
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

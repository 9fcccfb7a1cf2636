import { AGENT_VERBS, type Agents } from '../../agent/agents.ts';
import { MODE_NAMES, THINKING_NAMES } from '../../agent/labels.ts';
import type { Session } from '../../agent/sessions/session.ts';
import { modeWithin } from '../../approval/compare-rights.ts';
import { MAX_COMMAND_BYTES } from '../../channels/contract.ts';
import type { Command, Invocation } from '../../commands/contract.ts';
import { firstWord } from '../../commands/parse.ts';
import { MODE_MEANINGS } from '../../commands/settings.ts';
import { builtInAgents } from '../../config/schema/agents.ts';
import type { AgentConfig, Config } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain, plainText } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../../outbox/message.ts';
import { tildePath } from '../../system/paths.ts';
import { usageOf } from './usage.ts';
import { deletionWarnings, toolLines } from './views.ts';

const MAX_BUTTONS = 12;
const AGENT_SETTINGS = ['model', 'thinking', 'mode'] as const;
const USAGE = t(
  '`/agent <name>` picks one, and `/agent default` goes back.',
  '`/agent <名称>` 选用，`/agent default` 恢复默认。',
);
const CREATE_HINT = t('To make one, just ask.', '想新建助手，直接告诉我即可。');
const DELETE_USAGE = t('`/agent delete <name>` deletes a saved one.', '`/agent delete <名称>` 删除保存的助手。');

type Dependencies = Pick<
  Core,
  'agent' | 'agents' | 'sessions' | 'chatSessions' | 'settings' | 'models' | 'services' | 'config'
>;

function resolveName(agents: Agents, typed: string): string {
  const name = agents.named(typed);
  if (name !== undefined) return name;
  const shown = clipped(typed, 60);
  throw new Problem(
    t(`No agent is named "${shown}". /agent lists them.`, `没有名为“${shown}”的助手。用 /agent 查看列表。`),
  );
}

function heading({ agents, settings }: Dependencies, session: Session): Text {
  const name = settings.agentName(session);
  if (name === undefined) return t('Agent: **default**', '当前助手：**默认**');
  const deletedNote = !agents.get(name) && t(' (deleted, so no tools)', '（已删除，无法使用工具）');
  return joined([t(`Agent: **${plain(name)}**`, `当前助手：**${plain(name)}**`), deletedNote], '');
}

function agentLine(agents: Agents, name: string, { description, mode }: AgentConfig): Text {
  const builtIn = agents.origin(name) === 'built-in' ? builtInAgents().get(name) : undefined;
  const summary = builtIn?.summary ?? (description ? verbatim(clipped(description, 100)) : undefined);
  return joined([verbatim(`- ${code(name)}`), summary && plainText(summary), mode && MODE_NAMES[mode]], ' · ');
}

function listing(deps: Dependencies, session: Session): Outgoing {
  const { agents, settings } = deps;
  const all = [...agents.all()];
  const current = settings.agentName(session);
  const useButtons = all
    .map(
      ([name]): Action => ({ label: verbatim(name === current ? `✓ ${name}` : name), command: `/agent use ${name}` }),
    )
    .filter(({ command }) => Buffer.byteLength(command) <= MAX_COMMAND_BYTES)
    .slice(0, MAX_BUTTONS);
  const defaultButton =
    session.agent === undefined ? [] : [{ label: t('Default', '恢复默认'), command: '/agent default' }];
  const lines = joined(all.map(([name, each]) => agentLine(agents, name, each)));
  const usage = joined([CREATE_HINT, all.some(([name]) => agents.origin(name) === 'stored') && DELETE_USAGE]);
  return {
    text: joined([heading(deps, session), lines, usage], '\n\n'),
    buttons: inRows([...useButtons, ...defaultButton], 3),
    typed: USAGE,
  };
}

/** The agent's model and thinking replace earlier choices, as does a stricter mode. Leaving the agent resets them. */
function applyAgent(deps: Dependencies, { session, chat }: Invocation, name: string | undefined, config: Config): void {
  const { agents, sessions, chatSessions, settings } = deps;
  const [oldAgent, newAgent] = [session.agent, name].map((each) => (each === undefined ? undefined : agents.get(each)));
  const setByAgent = AGENT_SETTINGS.filter(
    (key) => oldAgent?.[key] !== undefined && oldAgent[key] === session.chosen[key],
  );
  chatSessions.reset(session.id, chat, setByAgent);
  sessions.chooseAgent(session.id, name);
  if (!newAgent) return;
  const { model, thinking, mode } = newAgent;
  const modeWithout = settings.mode(sessions.byId(session.id));
  const stricter = mode && mode !== modeWithout && modeWithin(mode, modeWithout, config.approval);
  sessions.choose(session.id, { model, thinking, mode: stricter ? mode : undefined });
}

function switchAgent(deps: Dependencies, invocation: Invocation, name: string | undefined, config: Config): Outgoing {
  const { agent, agents, sessions, settings, models } = deps;
  const before = invocation.session;
  if (before.permissions) {
    throw new Problem(
      t("An automation's run keeps its agent. Use /new first.", '自动任务的会话不能更换助手。请先用 /new。'),
    );
  }
  const previous = {
    model: settings.model(before),
    thinking: settings.thinking(before),
    cwd: settings.rights(before).cwd,
  };
  applyAgent(deps, invocation, name, config);

  const session = sessions.byId(before.id);
  const { cwd, guest, tools = { deny: [] }, mode: sessionMode } = settings.rights(session);
  const [model, thinking, mode] = [
    settings.model(session),
    settings.thinking(session),
    guest === undefined ? sessionMode : 'ask',
  ];
  const agentMode = name === undefined ? undefined : agents.get(name)?.mode;
  const [label, folder] = [plain(models.info(model)?.label ?? model), code(tildePath(cwd))];
  const isDeferred = model !== previous.model && agent.modelChanged(session.id);
  return {
    text: joined([
      heading(deps, session),
      t(
        `Mode: **${MODE_NAMES[mode].en}**: ${MODE_MEANINGS[mode].en}.`,
        `模式：**${MODE_NAMES[mode].zh}**，${MODE_MEANINGS[mode].zh}。`,
      ),
      agentMode &&
        agentMode !== sessionMode &&
        t(
          `Its own mode, ${agentMode}, needs \`/mode ${agentMode}\`.`,
          `它自带的模式是“${MODE_NAMES[agentMode].zh}”，需用 \`/mode ${agentMode}\` 开启。`,
        ),
      ...toolLines(tools),
      model !== previous.model &&
        joined(
          [
            t(`Model: ${label}`, `模型：${label}`),
            isDeferred && t(', once the task in hand ends', '，当前任务结束后生效'),
          ],
          '',
        ),
      thinking !== previous.thinking &&
        t(`Thinking: ${THINKING_NAMES[thinking].en}`, `思考强度：${THINKING_NAMES[thinking].zh}`),
      cwd !== previous.cwd && t(`Working folder: ${folder}`, `工作文件夹：${folder}`),
      name !== undefined && t('For this session only: /new ends it.', '只对本会话有效，/new 之后恢复默认。'),
    ]),
  };
}

export function agentCommand(deps: Dependencies): Command {
  return {
    name: 'agent',
    summary: t('Show or pick the agent', '查看或选择助手'),
    run: (invocation) => {
      const { agents, config } = deps;
      const { args, session } = invocation;
      const [verb, rest] = firstWord(args);
      const isUse = AGENT_VERBS.use.includes(verb);
      if (!args || (isUse && !rest)) return listing(deps, session);
      if (AGENT_VERBS.default.includes(verb) && !rest) return switchAgent(deps, invocation, undefined, config());
      if (!AGENT_VERBS.delete.includes(verb))
        return switchAgent(deps, invocation, resolveName(agents, isUse ? rest : args), config());
      if (!rest) return { text: DELETE_USAGE };
      const name = resolveName(agents, rest);
      agents.remove(name);
      const deleted = t(`Deleted the agent ${code(name)}.`, `已删除助手 ${code(name)}。`);
      return { text: joined([deleted, ...deletionWarnings(usageOf(deps, name))]) };
    },
  };
}

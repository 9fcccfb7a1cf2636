// Ways of working: /plan, /verify and /team.
import type { Agents } from '../agent/agents.ts';
import { MAX_AT_ONCE } from '../agent/sessions/children.ts';
import type { Session } from '../agent/sessions/session.ts';
import { MAX_FIXES } from '../agent/turns/verifier.ts';
import { normalised } from '../approval/answers.ts';
import { clipped } from '../i18n/format.ts';
import { code, fenced, plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Action } from '../outbox/message.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import type { CommandParts } from './parts.ts';

type Dependencies = Pick<CommandParts, 'sessions' | 'agents' | 'settings' | 'gate'>;

const isOff = (args: string): boolean => ['off', '关', '关闭', '退出'].includes(normalised(args));
const isOn = (args: string): boolean => ['', 'on', '开', '开启'].includes(normalised(args));
const turnOffButton = (command: string): Action[][] => [[{ label: t('Turn off', '关闭'), command: `/${command} off` }]];

function nameList(names: Iterable<string>): Text {
  const shown = [...names].map(plain);
  return t(shown.join(', '), shown.join('、'));
}

/** The ways of working that are on, as lines for /status and the console. */
export function waysStatusLines({ ways: { planning, verify, team } }: Session, agent: string | undefined): Text[] {
  const check = code(clipped(verify ?? '', 60));
  return [
    agent !== undefined && t(`Agent: ${plain(agent)}`, `助手：${plain(agent)}`),
    !!planning && t('Plan mode: reading only', '计划模式：只读'),
    verify !== undefined && t(`Verified with: ${check}`, `验证命令：${check}`),
    !!team && joined([t('Team: ', '团队：'), nameList(team)], ''),
  ].filter((line) => line !== false);
}

function plan({ sessions }: Dependencies, { args, session }: Invocation): Reply {
  if (isOff(args)) {
    sessions.setWays(session.id, { planning: undefined });
    return { text: t('Plan mode is off.', '已退出计划模式。') };
  }
  if (session.ways.team)
    throw new Problem(
      t(
        'A team has no plan mode. End it first with /team off.',
        '团队模式下不能使用计划模式。请先用 /team off 解散团队。',
      ),
    );
  sessions.setWays(session.id, { planning: true });
  const text = t(
    '📋 Plan mode: I only read, then show a plan for you to approve.',
    '📋 计划模式：我只读不改，先拿出计划请你批准。',
  );
  return isOn(args) ? { text, buttons: turnOffButton('plan') } : { text, tone: 'quiet', andSay: args };
}

function verify({ sessions }: Dependencies, { args, session }: Invocation): Reply {
  if (isOff(args)) {
    sessions.setWays(session.id, { verify: undefined });
    return { text: t('Tasks are no longer verified.', '已关闭验证。') };
  }
  if (session.guest !== undefined)
    throw new Problem(
      t(
        'A guest has spoken in this session, so nothing may run unasked. /new begins another.',
        '有访客在本会话中发过言，不能免批准执行命令。请用 /new 开启新会话。',
      ),
    );
  const command = isOn(args) ? session.ways.verify : args.replace(/^`([^`]+)`$/, '$1');
  if (command === undefined)
    return {
      text: t(
        'Name a command that must pass before a task ends, as in `/verify npm test`.',
        '请指定任务结束前必须通过的命令，例如 `/verify npm test`。',
      ),
    };
  sessions.setWays(session.id, { verify: command });
  const text = joined([
    t('Before a task ends, this runs unasked:', '每个任务结束前，会直接执行：'),
    verbatim(fenced(command, 'sh')),
    t(
      `If it fails, I fix the cause and try again, up to ${MAX_FIXES} times.`,
      `若未通过，我会修复后重试，最多 ${MAX_FIXES} 次。`,
    ),
  ]);
  return { text, buttons: turnOffButton('verify') };
}

/** The names that a text starts with, and the rest of it. */
function leadingNames(text: string, agents: Agents): [names: string[], rest: string] {
  const [lead = '', word = ''] = /^([^\s,，、:：]+)[\s,，、:：]*/.exec(text) ?? [];
  const name = agents.named(word);
  if (!name) return [[], text];
  const [more, rest] = leadingNames(text.slice(lead.length), agents);
  return [[...new Set([name, ...more])], rest];
}

function team({ sessions, agents, settings, gate }: Dependencies, { args, session }: Invocation): Reply {
  if (isOff(args)) {
    sessions.setWays(session.id, { team: undefined });
    return { text: t('The team has been dismissed.', '团队已解散。') };
  }
  const known = [...agents.all().keys()];
  const usage = t(
    `\`/team <agents> <task>\` sets a team to work. The agents are ${nameList(known).en}.`,
    `用 \`/team <助手> <任务>\` 让团队开工。可选的助手：${nameList(known).zh}。`,
  );
  const current = session.ways.team;
  if (!args && !current) return { text: usage };
  if (gate.refusedTools(settings.rights(session))('delegate'))
    throw new Problem(
      t(
        'A team needs the tool delegate, which this agent or a rule bars. See /agent and /rules.',
        '组队需要 delegate 工具，但当前助手或规则不允许使用它。请查看 /agent 和 /rules。',
      ),
    );
  const [named, task] = leadingNames(isOn(args) ? '' : args, agents);
  const members = named.length > 0 ? named : (current ?? known.slice(0, MAX_AT_ONCE));
  sessions.setWays(session.id, { team: members, planning: undefined });
  const text = joined([
    joined([t('👥 Team: ', '👥 团队：'), nameList(members)], ''),
    session.ways.planning && t('Plan mode is now off.', '计划模式已随之关闭。'),
    !task && t('Send a task, and I share it out.', '发来任务，我来分工。'),
  ]);
  return task ? { text, tone: 'quiet', andSay: task } : { text, buttons: turnOffButton('team') };
}

export function wayCommands(deps: Dependencies): Command[] {
  return [
    {
      name: 'plan',
      summary: t('Plan first, and act once you approve', '先做计划，批准后再动手'),
      passesFiles: true,
      isOver: (args, { ways }) => isOff(args) && !ways.planning,
      run: (invocation) => plan(deps, invocation),
    },
    {
      name: 'verify',
      summary: t('Set a command that tasks must pass', '设置任务必须通过的验证命令'),
      isOver: (args, { ways }) => isOff(args) && ways.verify === undefined,
      run: (invocation) => verify(deps, invocation),
    },
    {
      name: 'team',
      summary: t('Set several agents to work', '让多个助手组队工作'),
      passesFiles: true,
      isOver: (args, { ways }) => isOff(args) && !ways.team,
      run: (invocation) => team(deps, invocation),
    },
  ];
}

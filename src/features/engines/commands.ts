// `/engine`, and what `/model` and `/think` do in a session that runs on another engine.
import { BUILT_IN_ENGINE } from '../../agent/engines.ts';
import { THINKING_NAMES } from '../../agent/labels.ts';
import { PRACTICE } from '../../agent/models/catalogue/facts.ts';
import type { Session } from '../../agent/sessions/session.ts';
import type { Command, Invocation, Reply } from '../../commands/contract.ts';
import { firstWord } from '../../commands/parse.ts';
import { thinkingButtons, thinkingChoice } from '../../commands/settings.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code, fenced, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { inRows, type Outgoing } from '../../outbox/message.ts';
import { shellWord } from '../../system/command-line.ts';
import { tildePath } from '../../system/paths.ts';
import { type Definition, definitionOf, engineNames } from './definitions.ts';
import type { EngineSessions } from './engine-sessions.ts';
import { ACCEPT, explained, readsAllWarning } from './failures.ts';
import { canHide } from './hiding.ts';
import { choicesNamed } from './options.ts';
import type { Runtime } from './runtime.ts';

const MAX_MODEL_BUTTONS = 10;
const GUEST = t(
  'A guest has spoken in this session, so it stays on Nodgate. Use /new first.',
  '有访客在本会话中发过言，所以只能使用 Nodgate。请先用 /new。',
);

export interface CommandDependencies extends Core {
  engineSessions: EngineSessions;
  runtime(): Promise<Runtime>;
}

/** The command that opens the session in the engine's own terminal program. */
export function deskLine(
  { engineSessions }: CommandDependencies,
  { id }: Session,
  { name, desk }: Definition,
): Text | undefined {
  const { remoteId, cwd } = engineSessions.get(id, name);
  if (!desk || !remoteId || !cwd) return undefined;
  const folder = tildePath(cwd).replace(/^(~\/)?(.*)$/s, (_, home = '', rest: string) =>
    rest === '~' ? rest : home + shellWord(rest),
  );
  const line = fenced(`cd ${folder} && ${[...desk, remoteId].map(shellWord).join(' ')}`, 'sh');
  return t(`To go on at the desk:\n${line}`, `回到电脑上继续：\n${line}`);
}

export function engineCommand(deps: CommandDependencies): Command {
  const { config, home, settings, chatSessions, engineSessions, agent } = deps;
  const labelOf = (name: string): string =>
    name === BUILT_IN_ENGINE ? 'Nodgate' : definitionOf(name, config(), home).label;

  const show = ({ session, direct }: Invocation): Outgoing => {
    const current = settings.engine(session) ?? BUILT_IN_ENGINE;
    const buttons = [BUILT_IN_ENGINE, ...engineNames(config())].map((name) => ({
      label: verbatim(`${name === current ? '✓ ' : ''}${labelOf(name)}`),
      command: `/engine ${name}`,
    }));
    const desk = direct && deskLine(deps, session, definitionOf(current, config(), home));
    const label = plain(labelOf(current));
    return {
      text: joined([t(`Engine: **${label}**`, `当前引擎：**${label}**`), desk], '\n\n'),
      buttons: inRows(buttons, 2),
    };
  };

  const choose = ({ chat, session }: Invocation, name: string, accepts: boolean): Outgoing => {
    if (name !== BUILT_IN_ENGINE) {
      if (session.guest !== undefined) return { text: GUEST };
      const definition = definitionOf(name, config(), home);
      definition.argv();
      if (definition.readsUnasked && !canHide(deps)) {
        if (!accepts) return readsAllWarning(definition);
        engineSessions.set(session.id, name, { mayReadAll: 1 });
      }
    }
    chatSessions.choose(chat, { engine: name });
    const label = plain(labelOf(name));
    agent.modelChanged(session.id);
    const turn = deps.turns.current(session.id);
    return {
      text:
        turn && (turn.engine ?? BUILT_IN_ENGINE) !== name
          ? t(`Engine: **${label}**, once the task in hand ends.`, `当前任务结束后改用 **${label}**。`)
          : t(`Engine: **${label}**`, `已切换到 **${label}**。`),
    };
  };

  return {
    name: 'engine',
    summary: t('Let Claude Code, Codex or another agent do the work', '改用 Claude Code、Codex 等引擎'),
    run: (invocation) => {
      const { args } = invocation;
      const [word, rest] = firstWord(args);
      const names = [BUILT_IN_ENGINE, ...engineNames(config())].map((value) => ({ value, name: labelOf(value) }));
      const [named, another] = choicesNamed(names, rest === ACCEPT ? word : args);
      return args
        ? choose(invocation, named && !another ? named.value : clipped(word, 40), rest === ACCEPT)
        : show(invocation);
    },
  };
}

function modelCommand(deps: CommandDependencies, engine: string): Command {
  const { config, home, engineSessions } = deps;
  const definition = definitionOf(engine, config(), home);
  const choose = async ({ args, session }: Invocation): Promise<Outgoing> => {
    const { links } = await deps.runtime();
    const link = await links.open(session, engine);
    if (!link.conversation.isBusy) links.rest(session.id);
    const option = link.conversation.session.option('model');
    const { label } = definition;
    if (!option) return { text: t(`${label} offers no choice of model here.`, `${label} 不支持在这里切换模型。`) };
    const [found, ...more] = choicesNamed(option.options, args);
    if (found && more.length === 0) {
      engineSessions.set(session.id, engine, { model: found.value });
      const name = plain(found.name);
      return {
        text: link.conversation.isBusy
          ? t(`Model: **${name}**, once the task in hand ends.`, `当前任务结束后改用 **${name}**。`)
          : t(`Model: **${name}**`, `已切换到 **${name}**。`),
      };
    }
    const current = engineSessions.modelOf(session, engine) ?? option.currentValue;
    const [typed, shown] = [
      plain(clipped(args, 40)),
      plain(option.options.find(({ value }) => value === current)?.name ?? current),
    ];
    const choices = found ? [found, ...more] : option.options;
    const left = choices.length - MAX_MODEL_BUTTONS;
    const rest =
      left > 0 &&
      t(
        `It has ${left} more. Find one with \`/model <part of its name>\`.`,
        `另有 ${left} 个未列出，可用 \`/model <名称的一部分>\` 查找。`,
      );
    const buttons = choices.slice(0, MAX_MODEL_BUTTONS).map(({ value, name }) => ({
      label: verbatim(value === current ? `✓ ${name}` : name),
      command: `/model ${value}`,
    }));
    const text = args
      ? t(
          `"${typed}" does not name one model of ${label}. Pick one:`,
          `“${typed}”对应不到 ${label} 唯一的模型，请选择：`,
        )
      : t(`Model of ${label}: **${shown}**`, `${label} 的当前模型：**${shown}**`);
    return { text: joined([text, rest]), buttons: inRows(buttons, 2) };
  };
  return {
    name: 'model',
    run: (invocation) => ({ later: () => choose(invocation).catch((error: unknown) => explained(error, definition)) }),
  };
}

function thinkCommand({ settings, chatSessions }: CommandDependencies): Command {
  const run = ({ args, chat, session }: Invocation): Reply => {
    const chosen = thinkingChoice(args);
    if (chosen) chatSessions.choose(chat, { thinking: chosen });
    const level = chosen ?? settings.chosenThinking(session);
    const { en, zh } = level ? THINKING_NAMES[level] : t("the engine's own choice", '由引擎决定');
    return {
      text: t(`Thinking: **${en}**`, `思考强度：**${zh}**`),
      buttons: chosen ? undefined : thinkingButtons(level),
    };
  };
  return { name: 'think', run };
}

function signInCommand(name: string): Command {
  const text = t(
    `Nodgate does not pass on ${code(`/${name}`)}. Do that at the computer.`,
    `Nodgate 不会转发 ${code(`/${name}`)}，请在电脑上操作。`,
  );
  return { name, run: () => ({ text }) };
}

const NO_SIDE_QUESTION: Command = {
  name: 'btw',
  run: () => ({
    text: t(
      "/btw needs a model provider of Nodgate's, and none is set up. Ask in an ordinary message, and the engine will answer.",
      '/btw 需要 Nodgate 自己的模型服务商，目前还没有配置。直接发消息提问即可，引擎会回答。',
    ),
  }),
};

/** The command that takes the place of the usual one while the session runs on this engine. */
export function commandWith(deps: CommandDependencies, engine: string, name: string): Command | undefined {
  if (name === 'model') return modelCommand(deps, engine);
  if (name === 'think') return thinkCommand(deps);
  if (name === 'btw' && deps.models.fallback() === PRACTICE) return NO_SIDE_QUESTION;
  return name === 'login' || name === 'logout' ? signInCommand(name) : undefined;
}

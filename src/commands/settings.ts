import { MODE_NAMES, THINKING_NAMES } from '../agent/labels.ts';
import { modelButtons } from '../agent/models/buttons.ts';
import { nearestLevel } from '../agent/models/models.ts';
import { normalised } from '../approval/answers.ts';
import { PLAIN_MODES, type PlainMode } from '../approval/compare-rights.ts';
import { MODES, type Mode, THINKING_LEVELS, type ThinkingLevel } from '../config/schema.ts';
import { clipped } from '../i18n/format.ts';
import { plain } from '../i18n/markdown.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../outbox/message.ts';
import type { Command, Invocation } from './contract.ts';
import { firstWord } from './parse.ts';
import type { CommandParts } from './parts.ts';

export const MODE_MEANINGS: Record<Mode, Text> = {
  ask: t('asks before any write, and any command that is not read-only', '写文件、执行非只读命令前都先问你'),
  'auto-edit': t('edits files in scope, asks before commands', '直接修改范围内的文件，执行命令前问你'),
  'full-auto': t(
    'runs any command unasked, with your full power on this computer',
    '不再询问，以你的全部权限执行任何命令',
  ),
  custom: t('follows your /rules', '按你的 /rules 规则处理'),
};

type Dependencies = Pick<CommandParts, 'db' | 'agent' | 'chatSessions' | 'settings' | 'models' | 'store'>;

/** A choice by its key or by its name in either language. */
function findChoice<Key extends string>(
  keys: readonly Key[],
  names: Record<Key, Text>,
  typed: string,
): Key | undefined {
  const word = normalised(typed).replace(/[\s_]+/g, '-');
  return keys.find((key) => key === word || names[key].zh === word);
}

function choiceButtons<Key extends string>(
  command: string,
  keys: readonly Key[],
  names: Record<Key, Text>,
  current: Key | undefined,
): Action[] {
  return keys.map((key) => ({
    label: both((language) => `${key === current ? '✓ ' : ''}${names[key][language]}`),
    command: `/${command} ${key}`,
  }));
}

export function thinkingChoice(typed: string): ThinkingLevel | undefined {
  return findChoice(THINKING_LEVELS, THINKING_NAMES, typed);
}

export function thinkingButtons(current: ThinkingLevel | undefined): Action[][] {
  return inRows(choiceButtons('think', THINKING_LEVELS, THINKING_NAMES, current), 3);
}

function notAChoice(args: string): Text | false {
  const typed = plain(clipped(args, 40));
  return args !== '' && t(`"${typed}" is not one of the choices.`, `没有“${typed}”这个选项。`);
}

/** The base that `/mode custom auto-edit` names. */
function customBaseIn(args: string): PlainMode | undefined {
  const [mode, base] = firstWord(args);
  return findChoice(['custom'], MODE_NAMES, mode) && findChoice(PLAIN_MODES, MODE_NAMES, base);
}

export function baseNote(base: PlainMode): Text {
  return t(
    `In custom mode, the rest goes as in ${base} mode.`,
    `自定义模式下，其余操作按“${MODE_NAMES[base].zh}”处理。`,
  );
}

/** `approval.base` is one setting for all sessions, so a change of it is always said. */
export function baseChangeNote(from: PlainMode, to: PlainMode): Text | false {
  return (
    from !== to &&
    t(
      `⚠️ This changes \`approval.base\` from ${from} to ${to}, for every other session in custom mode too.`,
      `⚠️ \`approval.base\` 随之由“${MODE_NAMES[from].zh}”改为“${MODE_NAMES[to].zh}”，其他使用自定义模式的会话也受影响。`,
    )
  );
}

export function settingCommands({ db, agent, chatSessions, settings, models, store }: Dependencies): Command[] {
  const chooseModel = ({ args, chat, session }: Invocation): Outgoing => {
    const currentId = settings.model(session);
    const found = args ? models.resolve(args) : { candidates: models.featured() };
    if ('candidates' in found) {
      const [typed, current] = [plain(clipped(args, 40)), plain(models.info(currentId)?.label ?? currentId)];
      const text = args
        ? t(`"${typed}" does not name one model. Pick one:`, `“${typed}”对应不到唯一的模型，请选择：`)
        : t(`Model: **${current}**`, `当前模型：**${current}**`);
      return { text, buttons: modelButtons(found.candidates, currentId) };
    }
    chatSessions.choose(chat, { model: found.model.id });
    const label = plain(found.model.label);
    return {
      text: agent.modelChanged(session.id)
        ? t(`Model: **${label}**, once the task in hand ends.`, `当前任务结束后改用 **${label}**。`)
        : t(`Model: **${label}**`, `已切换到 **${label}**。`),
    };
  };

  return [
    {
      name: 'model',
      summary: t('Show or switch the model', '查看或切换模型'),
      run: (invocation) => {
        const { args } = invocation;
        if (!args || 'model' in models.resolve(args)) return chooseModel(invocation);
        // The model may be newer than the cached lists, so fetch them again.
        return { later: () => models.refresh().then(() => db.transaction(() => chooseModel(invocation))) };
      },
    },
    {
      name: 'think',
      summary: t('Set how hard it thinks', '设置思考强度'),
      run: ({ args, chat, session }) => {
        const chosen = thinkingChoice(args);
        if (chosen) chatSessions.choose(chat, { thinking: chosen });
        const level = chosen ?? settings.thinking(session);
        const model = models.info(settings.model(session));
        const nearest = THINKING_NAMES[model ? nearestLevel(model, level) : level];
        const name = THINKING_NAMES[level];
        const text = joined([
          !chosen && notAChoice(args),
          t(`Thinking: **${name.en}**`, `思考强度：**${name.zh}**`),
          model &&
            nearest !== name &&
            t(
              `The nearest that ${plain(model.label)} has is ${nearest.en}.`,
              `${plain(model.label)} 最接近的档位是“${nearest.zh}”。`,
            ),
        ]);
        return {
          text,
          buttons: chosen ? undefined : thinkingButtons(level),
        };
      },
    },
    {
      name: 'mode',
      summary: t('Set what needs your approval', '设置哪些操作需要批准'),
      run: ({ args, chat, session }) => {
        const describeMode = (mode: Mode): Text =>
          t(
            `**${MODE_NAMES[mode].en}**: ${MODE_MEANINGS[mode].en}.`,
            `**${MODE_NAMES[mode].zh}**：${MODE_MEANINGS[mode].zh}。`,
          );
        const guestNote =
          session.guest !== undefined &&
          t(
            'A guest has spoken in this session, so every change asks until /new.',
            '有访客在本会话中发过言，在 /new 之前每次改动都会询问。',
          );
        const base = customBaseIn(args);
        const chosen = base ? 'custom' : findChoice(MODES, MODE_NAMES, args);
        if (chosen) {
          const baseChange = base && baseChangeNote(store.refresh().approval.base, base);
          if (baseChange) store.write(['approval', 'base'], base);
          chatSessions.choose(chat, { mode: chosen });
          const done = joined([t('Mode set to ', '模式已设为'), describeMode(chosen)], '');
          return { text: joined([done, base && baseNote(base), baseChange, guestNote]) };
        }
        const current = settings.mode(session);
        const name = MODE_NAMES[current];
        return {
          text: joined(
            [
              notAChoice(args),
              t(`Mode: **${name.en}**`, `当前模式：**${name.zh}**`),
              joined(MODES.map(describeMode)),
              guestNote,
            ],
            '\n\n',
          ),
          buttons: inRows(choiceButtons('mode', MODES, MODE_NAMES, current), 2),
        };
      },
    },
    {
      name: 'tools',
      summary: t('Show or hide tool calls', '显示或隐藏工具调用'),
      run: ({ args, chat }) => {
        const names = { on: t('on', '开'), off: t('off', '关') };
        const chosen = findChoice(['on', 'off'], names, args);
        if (chosen) chatSessions.showTools(chat, chosen === 'on');
        const on = chatSessions.showsTools(chat);
        const state = on
          ? t('Tool calls are shown.', '工具调用：显示。')
          : t('Tool calls are hidden. Cards always show.', '工具调用：隐藏。审批卡片始终显示。');
        if (chosen) return { text: state };
        return {
          text: joined([notAChoice(args), state]),
          buttons: [choiceButtons('tools', ['on', 'off'], names, on ? 'on' : 'off')],
        };
      },
    },
  ];
}

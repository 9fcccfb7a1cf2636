// Lets a coding agent that speaks the Agent Client Protocol, such as Claude Code or Codex, take a session's turns.
import type { Engine } from '../../agent/engines.ts';
import { THINKING_NAMES } from '../../agent/labels.ts';
import { queueOf } from '../../agent/turns/lifecycle.ts';
import type { Command } from '../../commands/contract.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { type CommandDependencies, commandWith, engineCommand } from './commands.ts';
import { definitionOf } from './definitions.ts';
import { EngineSessions } from './engine-sessions.ts';
import { explained } from './failures.ts';
import { canHide } from './hiding.ts';
import { AGENTS_CALL } from './matching.ts';
import type { Runtime } from './runtime.ts';
import { SETTINGS_TOOL, settingsTool } from './settings-tool.ts';
import { standInFor } from './stand-ins.ts';

const NO_ENGINE = t(
  "/resume carries on a session of Claude Code, Codex or another engine. Choose one with /engine first. For Nodgate's own, use /sessions.",
  '/resume 用于接续 Claude Code、Codex 等引擎的会话，请先用 /engine 选择引擎。Nodgate 自己的会话请用 /sessions。',
);

function engineNamed(deps: CommandDependencies, name: string): Engine {
  const { config, home, settings, engineSessions, runtime } = deps;
  const { label, readsUnasked } = definitionOf(name, config(), home);
  return {
    worksWhileWaiting: false,
    request: async (turn, signal) => (await runtime()).steps.request(turn, signal),
    compact: async (turn, signal) => (await runtime()).steps.compact(turn, signal),
    toolFor: ({ useId, tool }) => {
      if (!useId.startsWith(AGENTS_CALL)) return tool === SETTINGS_TOOL ? settingsTool(deps, name) : undefined;
      return standInFor(tool, {
        ...deps,
        label,
        hidesSecrets: readsUnasked && canHide(deps),
        letRun: async (context, signal) => (await runtime()).steps.letRun(context, signal),
      });
    },
    describe: (session) => {
      const [model, level] = [engineSessions.modelOf(session, name), settings.chosenThinking(session)];
      const thinking = level && t(`thinking ${THINKING_NAMES[level].en}`, `思考强度：${THINKING_NAMES[level].zh}`);
      return joined(
        [t(`Engine: ${label}`, `引擎：${label}`), model !== undefined && verbatim(plain(model)), thinking],
        ' · ',
      );
    },
  };
}

function resumeCommand(deps: CommandDependencies): Command {
  return {
    name: 'resume',
    summary: t("Carry on one of the engine's sessions, also from the desk", '接续引擎的会话，包括电脑上开始的'),
    privateOnly: true,
    run: (invocation) => {
      const name = deps.settings.engine(invocation.session);
      if (name === null)
        return { text: NO_ENGINE, buttons: [[{ label: t('Choose an engine', '选择引擎'), command: '/engine' }]] };
      return {
        later: async () => {
          const [{ resume }, { links }] = await Promise.all([import('./resume.ts'), deps.runtime()]);
          return resume(deps, links, invocation, name).catch((error: unknown) =>
            explained(error, links.definition(name)),
          );
        },
      };
    },
  };
}

/** An agent stands still while its card waits, so a message cannot reach it before the answer. Says so once for each card. */
function waitReminder({ turns, cards, mailbox, outbox, config, home }: Core): (sessionId: number) => void {
  let remindedOf: number | undefined;
  return (sessionId) => {
    const turn = turns.current(sessionId);
    const card = turn?.engine && turn.state === 'sleeping' ? cards.openIn(queueOf(turn)) : undefined;
    if (!turn?.engine || !card || card.id === remindedOf) return;
    if (!mailbox.waiting(sessionId).some(({ state, person }) => state === 'waking' && person)) return;
    remindedOf = card.id;
    const [{ label }, id] = [definitionOf(turn.engine, config(), home), code(card.code)];
    const text = t(
      `${label} will read this once you have answered card ${id}.`,
      `处理完卡片 ${id} 之后，${label} 就会看到这条消息。`,
    );
    outbox.send(turn.address, { text, tone: 'quiet', incidental: true });
  };
}

export function engines(core: Core): Feature {
  const engineSessions = new EngineSessions(core.db);
  let loaded: Runtime | undefined;
  const runtime = async (): Promise<Runtime> => {
    const { Runtime } = await import('./runtime.ts');
    loaded ??= new Runtime({ ...core, engineSessions });
    return loaded;
  };
  const deps = { ...core, engineSessions, runtime };
  return {
    engine: (name) => engineNamed(deps, name),
    commands: [engineCommand(deps), resumeCommand(deps)],
    services: {
      sessionCommand: (session, name) => {
        const engine = core.settings.engine(session);
        return engine === null ? undefined : commandWith(deps, engine, name);
      },
      passesOn: (session, name) => {
        const known = loaded?.links.live(session.id)?.conversation.session.commands;
        return core.settings.engine(session) !== null && (known?.includes(name) ?? true);
      },
    },
    settings: async () => (await import('./settings.ts')).engineSettings(core),
    start: () => void core.events.on('wake', waitReminder(core)),
    onTurnEnded: (turn) => loaded?.turnEnded(turn),
    onForget: ({ id }) => core.db.afterCommit(() => void loaded?.links.close(id)),
    disconnect: () => loaded?.links.closeAll(),
  };
}

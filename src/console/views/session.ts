import { MODE_NAMES, THINKING_NAMES } from '../../agent/labels.ts';
import type { Session } from '../../agent/sessions/session.ts';
import { waysStatusLines } from '../../commands/ways.ts';
import { MODES, THINKING_LEVELS } from '../../config/schema.ts';
import { type Language, type Text, t } from '../../i18n/text.ts';
import { inLanguage } from '../../outbox/message.ts';
import { tildePath } from '../../system/paths.ts';
import type { Choice, PillView, SessionSummary, SessionView } from '../api.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';
import { type ItemDependencies, Items } from './items.ts';
import { projectView } from './projects.ts';

const GUEST_RIGHTS = t('A guest has spoken here: every change asks', '有访客发过言：每次改动都会询问');

type Dependencies = ItemDependencies &
  Pick<ConsoleParts, 'settings' | 'models' | 'chats' | 'projects' | 'trust' | 'engines'>;

export function summaryOf(
  { turns, cards, chats }: Pick<ConsoleParts, 'turns' | 'cards' | 'chats'>,
  { id, code, title, address, permissions, guest, activeAt, usd }: Session,
): SessionSummary {
  const turn = turns.current(id);
  const asking = cards.waitingIn(id).some(({ state }) => state === 'open');
  const shared = title !== undefined && !chats.isDirect(address);
  return {
    ...{ code, activeAt, usd, title: title ?? '', channel: address.channel },
    kind: permissions ? 'automation' : guest !== undefined ? 'guest' : shared ? 'group' : 'private',
    state: asking ? 'waiting' : !turn ? 'idle' : turn.state === 'paused' ? 'paused' : 'working',
  };
}

export function choicesOf<Key extends string>(
  keys: readonly Key[],
  names: Record<Key, Text>,
  language: Language,
): Choice[] {
  return keys.map((value) => ({ value, label: names[value][language] }));
}

export function modelChoices({ models }: Pick<ConsoleParts, 'models'>): Choice[] {
  return models.featured().map(({ id, label, provider }, _, all) => ({
    value: id,
    label: all.some((other) => other.label === label && other.id !== id) ? `${label} (${provider})` : label,
  }));
}

function pill(value: string, choices: Choice[], label = value): PillView {
  const current = choices.find((choice) => choice.value === value);
  return current ? { current, choices } : { current: { value, label }, choices: [{ value, label }, ...choices] };
}

function foldersOf({ settings, sessions }: Dependencies, session: Session): SessionView['folders'] {
  const { cwd, folder, scope } = settings.rights(session);
  const added = session.guest === undefined ? sessions.folders(session.id) : [];
  return [
    ...scope.slice(0, scope.length - added.length).map(({ path, readOnly }) => ({
      path: tildePath(path),
      readOnly,
      role: path === cwd ? ('working' as const) : path === folder ? ('session' as const) : ('notes' as const),
    })),
    ...added.map(({ path, readOnly }) => ({
      path: tildePath(path),
      readOnly,
      role: 'added' as const,
      remove: `/folder remove "${path}"`,
    })),
  ];
}

export function sessionView(deps: Dependencies, session: Session, { language, before }: Query): SessionView {
  const { turns, progress, settings, models, projects } = deps;
  const project = projects.of(session);
  const turn = turns.current(session.id);
  const draft = turn && progress.draft(turn);
  const model = settings.model(session);
  const engine = deps.engines.named(turn ? turn.engine : settings.engine(session))?.describe?.(session);
  const ways = [
    ...waysStatusLines(session, settings.agentName(session)),
    ...(session.guest === undefined ? [] : [GUEST_RIGHTS]),
  ];
  return {
    ...summaryOf(deps, session),
    ...new Items(deps, session, language).page(before),
    streaming: draft && inLanguage(draft, language),
    pills: {
      model: engine ? undefined : pill(model, modelChoices(deps), models.info(model)?.label),
      think: pill(settings.thinking(session), choicesOf(THINKING_LEVELS, THINKING_NAMES, language)),
      mode: pill(settings.mode(session), choicesOf(MODES, MODE_NAMES, language)),
    },
    engine: engine?.[language],
    ways: ways.map((way) => way[language]),
    folders: foldersOf(deps, session),
    project: project === undefined ? undefined : projectView(deps, project),
  };
}

export function deletionOf(
  { forgetQuestion }: Pick<ConsoleParts, 'forgetQuestion'>,
  session: Session,
  { language }: Query,
): { question: string; command: string } {
  const { text, command } = forgetQuestion(session);
  // Its first line asks what the dialog's heading does.
  return { question: text[language].replace(/^.*\n/, ''), command };
}

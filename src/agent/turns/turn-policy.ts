// How each kind of turn behaves. Other code asks `policyOf`, and does not test the kind itself. Pure.
import { plain } from '../../i18n/markdown.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Session } from '../sessions/session.ts';

export type TurnKind =
  /** Answers a person. */
  | 'chat'
  /** Only summarises the history, for `/compact`. */
  | 'compact'
  /** Runs a stored task with nobody watching. */
  | 'automation'
  /** Works for a call of another turn. */
  | 'subtask'
  /** Proposes something after a task, on a card that the person may ignore. */
  | 'offer'
  /** Answers a side question, for `/btw`. */
  | 'aside'
  /** Runs one call for another program, with no model. */
  | 'external';

export interface TurnPolicy {
  /** It is a person's own request: its reply streams, its calls are shown, and the model works on while a card waits. */
  interactive: boolean;
  /** It runs in a child session, and uses its root's card queue and stop. */
  child: boolean;
  /** It makes one request from its parent's context, and then ends. */
  fork: boolean;
  /** It makes no request but the one that compacts the history. */
  compactOnly: boolean;
  /** Another program made its call, and waits on a connection. So it does not outlast a restart. */
  external: boolean;
  /** Nobody asked for it, so it ends as soon as a person writes. */
  dismissible: boolean;
  /** The chat shows that the bot is typing. */
  typing: boolean;
  /** After a failure it waits for a person. Otherwise it ends. */
  pauses: boolean;
  /** While its model cannot be reached, it and its subtasks sleep and try again. Whoever began it says when to give up. */
  waitsForModel: boolean;
  /** The chat is told why it failed. */
  explains: boolean;
  /** Its end is the end of a task, for notices and hooks. */
  reported: boolean;
  /** Who gets the model's text: the chat (`all` of it, or only the `final` reply), the call that waits, or nobody. */
  replies: 'all' | 'final' | 'caller' | 'none';
  /** Which tools it may call, within its session's rights. */
  tools: 'all' | 'offerable' | 'none';
  /** Its messages begin with this icon and its title, because they do not follow the person's last message. */
  icon?: string;
  /** Says on its cards who is asking. `name` is escaped Markdown. */
  asker?(name: string): Text;
}

// biome-ignore format: a table
const DEFAULTS: TurnPolicy = {
  interactive: false, child: false, fork: false, compactOnly: false, external: false, dismissible: false,
  typing: false, pauses: false, waitsForModel: false, explains: false, reported: false, replies: 'none', tools: 'all',
};

// biome-ignore format: a table
const POLICIES: Record<TurnKind, TurnPolicy> = {
  chat:       { ...DEFAULTS, interactive: true, typing: true, pauses: true, explains: true, reported: true, replies: 'all' },
  compact:    { ...DEFAULTS, compactOnly: true, typing: true, pauses: true, explains: true },
  automation: { ...DEFAULTS, waitsForModel: true, explains: true, reported: true, replies: 'final', icon: '⏰',
                asker: (name) => t(`For automation “${name}”`, `来自自动任务“${name}”`) },
  subtask:    { ...DEFAULTS, child: true, typing: true, replies: 'caller',
                asker: (name) => t(`For subtask “${name}”`, `来自子任务“${name}”`) },
  offer:      { ...DEFAULTS, child: true, fork: true, dismissible: true, tools: 'offerable' },
  aside:      { ...DEFAULTS, child: true, fork: true, typing: true, explains: true, replies: 'all', tools: 'none', icon: '💬' },
  external:   { ...DEFAULTS, child: true, external: true,
                asker: (name) => t(`Asked by ${name}`, `请求方：${name}`) },
};

export function policyOf({ kind }: { kind: TurnKind }): TurnPolicy {
  return POLICIES[kind];
}

/** The whole final reply of an unattended turn that has nothing to say. */
export const NOTHING_TO_REPORT = 'NOTHING_TO_REPORT';

/** The first line of the turn's messages, if its kind has one. */
export function headingOf(turn: { kind: TurnKind; title: string }): string | undefined {
  const { icon } = policyOf(turn);
  return icon && `${icon} **${plain(turn.title)}**`;
}

/** What the chat gets of a reply. An empty string means nothing. */
export function textForChat(turn: { kind: TurnKind; title: string }, text: string, isFinal: boolean): string {
  const { replies } = policyOf(turn);
  // The word must stand alone: a report that only mentions it is still a report.
  const isSent =
    replies === 'all' || (replies === 'final' && isFinal && text.replace(/[\s*`.。]/g, '') !== NOTHING_TO_REPORT);
  if (!isSent || !text) return '';
  const heading = headingOf(turn);
  return heading ? `${heading}\n\n${text}` : text;
}

/** The command that the turn must pass. A plan changes nothing, and a guest must not set off what runs unasked. */
export function checkOf(turn: { kind: TurnKind }, { ways, guest }: Session): string | undefined {
  return !policyOf(turn).interactive || ways.planning || guest !== undefined ? undefined : ways.verify;
}

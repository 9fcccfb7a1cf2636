// One page of a session: its history and calls, whichever chat they came from, merged with the gateway's notes.
import type { Call } from '../../agent/calls/call.ts';
import type { UserMessage } from '../../agent/sessions/said.ts';
import type { Session } from '../../agent/sessions/session.ts';
import type { Speaker } from '../../agent/stored-blocks.ts';
import { NOTHING_TO_REPORT, policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import { parseCommand } from '../../commands/parse.ts';
import { plain, revealed } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Language, type Text, t } from '../../i18n/text.ts';
import type { Action, Item, SessionView } from '../api.ts';
import type { Files } from '../files.ts';
import {
  actionsOf,
  chatOf,
  GENERAL_CHAT,
  markdownOf,
  type OutboxMessage,
  type OutboxMessages,
} from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';
import type { Transcript, TranscriptEntry } from '../transcript.ts';
import { callItem } from './calls.ts';
import { askedItems } from './cards.ts';
import type { TaskChanges } from './task-changes.ts';

const PAGE_SIZE = 60;
const LATEST = Number.MAX_SAFE_INTEGER;
const NOTHING_TO_REPORT_LABEL = t('_Nothing to report._', '_没有需要汇报的内容。_');
const AUTOMATION = t('Automation', '自动任务');
const OWNER = t('Owner', '所有者');
const GUEST = t('Guest', '访客');

export interface ItemDependencies
  extends Pick<
    ConsoleParts,
    'sessions' | 'chatSessions' | 'turns' | 'calls' | 'cards' | 'progress' | 'toolbox' | 'mask' | 'commands'
  > {
  transcript: Transcript;
  outboxMessages: OutboxMessages;
  files: Files;
  taskChanges: TaskChanges;
}

/** A cursor holds the ids of the first entry and the first note of the next newer page. */
function cursorIn(before: string | undefined): { entry: number; note: number } {
  if (!before) return { entry: LATEST, note: LATEST };
  const [, entry, note] = /^(\d{1,16})-(\d{1,16})$/.exec(before) ?? [];
  if (!entry) throw new Problem(t('"before" must be the "earlier" of a page.', '“before”必须是某一页的“earlier”值。'));
  return { entry: Number(entry), note: Number(note) };
}

export class Items {
  constructor(
    private readonly deps: ItemDependencies,
    private readonly session: Session,
    private readonly language: Language,
  ) {}

  page(before: Query['before']): Pick<SessionView, 'items' | 'earlier'> {
    const { transcript, outboxMessages, chatSessions } = this.deps;
    const { session } = this;
    const cursor = cursorIn(before);
    const chats = [chatOf(session), ...(chatSessions.currentAt(GENERAL_CHAT)?.id === session.id ? [GENERAL_CHAT] : [])];
    const allEntries = transcript.before(session.id, cursor.entry, PAGE_SIZE + 1);
    const allNotes = chats
      .flatMap((chat) => outboxMessages.inChat(chat, PAGE_SIZE + 1, cursor.note))
      .sort((a, b) => b.id - a.id);
    // The page goes back only as far as both lists do, so that neither has a gap.
    const oldestAt = Math.max(allEntries[PAGE_SIZE]?.at ?? 0, allNotes[PAGE_SIZE]?.at ?? 0);
    const entries = allEntries
      .slice(0, PAGE_SIZE)
      .filter(({ at }) => at >= oldestAt)
      .reverse();
    const notes = allNotes
      .slice(0, PAGE_SIZE)
      .filter(({ at }) => at >= oldestAt)
      .reverse();
    const later = before ? transcript.from(session.id, cursor.entry, PAGE_SIZE) : [];

    const turnItems = [...new Set(entries.map(({ turnId }) => turnId))].flatMap((id) =>
      this.#turnItems(id, entries, later),
    );
    const items = [...turnItems, ...notes.flatMap((note) => this.#noteItem(note))].sort((a, b) => a.at - b.at);
    return {
      items: before ? items : [...items, ...this.#queuedItems(Math.max(session.activeAt, items.at(-1)?.at ?? 0))],
      earlier: oldestAt > 0 ? `${entries[0]?.id ?? cursor.entry}-${notes[0]?.id ?? cursor.note}` : undefined,
    };
  }

  #turnItems(turnId: number, page: TranscriptEntry[], later: TranscriptEntry[]): Item[] {
    const { turns, calls, cards, toolbox, taskChanges } = this.deps;
    const turn = turns.byId(turnId);
    const turnEntries = page.filter((entry) => entry.turnId === turnId);
    const turnCalls = calls.between(turnId, turnEntries[0]?.id ?? 0, turnEntries.at(-1)?.id ?? 0);
    const statusOf = ({ tool, state, input }: Call): Text | undefined =>
      state === 'done' ? toolbox.get(tool)?.status?.(input) : undefined;
    const items = turnEntries.flatMap(({ id, at, messages, reply }): Item[] => [
      ...this.#messageItems(`said-${id}`, at, messages, this.#defaultSpeaker(turn)),
      ...(reply ? [{ kind: 'reply' as const, id: `reply-${id}`, at, text: this.#replyText(turn, reply) }] : []),
      ...turnCalls
        .filter(({ entryId }) => entryId === id)
        .flatMap((call): Item[] => {
          const status = statusOf(call);
          if (status) {
            const isLatest = call === turnCalls.findLast((each) => each.tool === call.tool && each.state === 'done');
            return isLatest
              ? [{ kind: 'note', id: `status-${call.id}`, at, text: status[this.language], actions: [] }]
              : [];
          }
          const asked = askedItems(call.cardId ? cards.find(call.cardId) : undefined, at, this.language);
          if (asked.length > 0) return asked;
          const following = [...page.filter((entry) => entry.id > id), ...later];
          return [callItem(this.deps, call, at, following), ...this.#subtaskItems(turn, call, at)];
        }),
    ]);
    // Changes and failures are shown with a turn's last entry, so that they are on one page only.
    if (later[0]?.turnId === turnId) return items;
    const at = turnEntries.at(-1)?.at ?? 0;
    // A guest's session can hold copies of another session's entries.
    const hasStopped = ['ended', 'paused'].includes(turn.state) && turn.sessionId === this.session.id;
    const changes = hasStopped ? taskChanges.item(turnId, at, this.language) : undefined;
    return [...items, ...(changes ? [changes] : []), ...this.#failureItems(turn, at)];
  }

  #replyText(turn: Turn, text: string): string {
    return policyOf(turn).replies === 'final' && text === NOTHING_TO_REPORT
      ? NOTHING_TO_REPORT_LABEL[this.language]
      : text;
  }

  /** A guest's message always names its sender, so an unnamed message in a guest's turn is from an owner. */
  #defaultSpeaker({ person }: Turn): string {
    if (!person) return AUTOMATION[this.language];
    return person.owner ? person.name : OWNER[this.language];
  }

  /** People choose their own names, so the "Guest" label comes first, where a name cannot hide it. */
  #speakerName({ name, owner }: Speaker): string {
    return owner ? name : `${GUEST[this.language]} · ${revealed(name)}`;
  }

  #messageItems(id: string, at: number, messages: UserMessage[], speaker: string): Item[] {
    return messages.map(({ who, text, files }, index) => ({
      ...{ kind: 'said', id: `${id}-${index}`, at, text },
      who: who ? this.#speakerName(who) : speaker,
      files: files.flatMap((name) => this.deps.files.inSession(this.session, `input/${name}`) ?? []),
    }));
  }

  #queuedItems(at: number): Item[] {
    const waiting = this.deps.transcript.queuedMessages(this.session.id);
    return waiting.flatMap(({ id, name, messages }) => this.#messageItems(`mail-${id}`, at, messages, name));
  }

  #subtaskItems(turn: Turn, call: { id: number }, at: number): Item[] {
    const { turns, progress } = this.deps;
    const subtasks = turns.subtasksOf(turn.id).filter(({ callId }) => callId === call.id);
    if (subtasks.length === 0) return [];
    return [
      { kind: 'note', id: `subtasks-${call.id}`, at, text: progress.subtaskList(subtasks)[this.language], actions: [] },
    ];
  }

  #failureItems(turn: Turn, at: number): Item[] {
    const messages = this.deps.outboxMessages.failuresOf(turn.id).flatMap((note) => this.#noteItem(note));
    if (messages.length > 0 || turn.state !== 'ended' || turn.outcome !== 'failed') return messages;
    // The message itself has been pruned.
    return [{ kind: 'note', id: `failure-${turn.id}`, at, text: plain(turn.answer.split('\n')[0] ?? ''), actions: [] }];
  }

  #noteItem(note: OutboxMessage): Item[] {
    const where = { id: `note-${note.id}`, at: note.at };
    const file = this.deps.files.stored(note.sentAs ?? '');
    if (file) return [{ kind: 'file', ...where, file }];
    const text = markdownOf(note, this.language);
    const actions = actionsOf(note.message.buttons, this.language);
    // The line that a chat gets about a task's changes is shown as that task's own item.
    const task = /^\/diff (\d+) \/undo \1$/.exec(actions.map(({ command }) => command).join(' '))?.[1];
    const summary = task && this.deps.taskChanges.item(Number(task), note.at, this.language)?.summary;
    if (summary && (note.message.footnote || text === summary)) {
      const rest = text.replace(summary, '').trim();
      return rest ? [{ kind: 'note', ...where, text: rest, actions: [] }] : [];
    }
    return [{ kind: 'note', ...where, text, actions: actions.map((action) => this.#withState(action)) }];
  }

  #withState(action: Action): Action {
    const { name, args = '' } = parseCommand(action.command) ?? {};
    const isOver = this.deps.commands.find((command) => command.name === name)?.isOver?.(args, this.session);
    return isOver ? { ...action, isOver } : action;
  }
}

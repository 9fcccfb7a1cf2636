// One page of a session: its history and calls, whichever chat they came from, merged with the gateway's notes.
import type { Call } from '../../agent/calls/call.ts';
import type { Session } from '../../agent/sessions/session.ts';
import type { Speaker } from '../../agent/stored-blocks.ts';
import { NOTHING_TO_REPORT, policyOf } from '../../agent/turns/turn-policy.ts';
import type { Turn } from '../../agent/turns/turns.ts';
import { plain, revealed } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Language, type Text, t } from '../../i18n/text.ts';
import type { Item, SessionView } from '../api.ts';
import type { Files } from '../files.ts';
import { actionsOf, chatOf, GENERAL_CHAT, type Note, type Notes, wordsOf } from '../outbox-messages.ts';
import type { ConsoleParts } from '../parts.ts';
import type { Query } from '../routes.ts';
import type { Passage, Transcript, Utterance } from '../transcript.ts';
import { callItem } from './calls.ts';

const PAGE = 60;
const LATEST = Number.MAX_SAFE_INTEGER;
const SILENCE = t('_Nothing to report._', '_没有需要汇报的内容。_');
const AUTOMATION = t('Automation', '自动任务');
const OWNER = t('Owner', '所有者');
const GUEST = t('Guest', '访客');

export interface Sources
  extends Pick<
    ConsoleParts,
    'sessions' | 'chatSessions' | 'turns' | 'calls' | 'cards' | 'progress' | 'toolbox' | 'mask'
  > {
  transcript: Transcript;
  notes: Notes;
  files: Files;
}

/** A cursor names the first entry and the first note of the page after. */
function cursorIn(before: string | undefined): { entry: number; note: number } {
  if (!before) return { entry: LATEST, note: LATEST };
  const [, entry, note] = /^(\d{1,16})-(\d{1,16})$/.exec(before) ?? [];
  if (!entry) throw new Problem(t('"before" must be the "earlier" of a page.', '“before”必须是某一页的“earlier”值。'));
  return { entry: Number(entry), note: Number(note) };
}

export class Items {
  constructor(
    private readonly deps: Sources,
    private readonly session: Session,
    private readonly language: Language,
  ) {}

  page(before: Query['before']): Pick<SessionView, 'items' | 'earlier'> {
    const { transcript, notes, chatSessions } = this.deps;
    const { session } = this;
    const cursor = cursorIn(before);
    const chats = [chatOf(session), ...(chatSessions.currentAt(GENERAL_CHAT)?.id === session.id ? [GENERAL_CHAT] : [])];
    const allPassages = transcript.before(session.id, cursor.entry, PAGE + 1);
    const allNotes = chats.flatMap((chat) => notes.in(chat, PAGE + 1, cursor.note)).sort((a, b) => b.id - a.id);
    // The page begins where the first of the two runs out, so that neither has a gap.
    const floor = Math.max(allPassages[PAGE]?.at ?? 0, allNotes[PAGE]?.at ?? 0);
    const passages = allPassages
      .slice(0, PAGE)
      .filter(({ at }) => at >= floor)
      .reverse();
    const noted = allNotes
      .slice(0, PAGE)
      .filter(({ at }) => at >= floor)
      .reverse();
    const later = before ? transcript.from(session.id, cursor.entry, PAGE) : [];

    const told = [...new Set(passages.map(({ turnId }) => turnId))].flatMap((id) => this.#turn(id, passages, later));
    const items = [...told, ...noted.map((note) => this.#note(note))].sort((a, b) => a.at - b.at);
    return {
      items: before ? items : [...items, ...this.#unheard(Math.max(session.activeAt, items.at(-1)?.at ?? 0))],
      earlier: floor > 0 ? `${passages[0]?.id ?? cursor.entry}-${noted[0]?.id ?? cursor.note}` : undefined,
    };
  }

  #turn(turnId: number, page: Passage[], later: Passage[]): Item[] {
    const { turns, calls, toolbox } = this.deps;
    const turn = turns.byId(turnId);
    const own = page.filter((passage) => passage.turnId === turnId);
    const made = calls.between(turnId, own[0]?.id ?? 0, own.at(-1)?.id ?? 0);
    const statusOf = ({ tool, state, input }: Call): Text | undefined =>
      state === 'done' ? toolbox.get(tool)?.status?.(input) : undefined;
    const items = own.flatMap(({ id, at, said, reply }): Item[] => [
      ...this.#said(`said-${id}`, at, said, this.#unnamedIn(turn)),
      ...(reply ? [{ kind: 'reply' as const, id: `reply-${id}`, at, text: this.#reply(turn, reply) }] : []),
      ...made
        .filter(({ entryId }) => entryId === id)
        .flatMap((call): Item[] => {
          const status = statusOf(call);
          if (status) {
            const isLatest = call === made.findLast((each) => each.tool === call.tool && each.state === 'done');
            return isLatest
              ? [{ kind: 'note', id: `checklist-${call.id}`, at, text: status[this.language], actions: [] }]
              : [];
          }
          const following = [...page.filter((passage) => passage.id > id), ...later];
          return [callItem(this.deps, call, at, following), ...this.#subtasks(turn, call, at)];
        }),
    ]);
    // They go with a turn's last entry, and so are on one page only.
    return later[0]?.turnId === turnId ? items : [...items, ...this.#fallback(turn, own.at(-1)?.at ?? 0)];
  }

  #reply(turn: Turn, text: string): string {
    return policyOf(turn).replies === 'final' && text === NOTHING_TO_REPORT ? SILENCE[this.language] : text;
  }

  /** A guest's words always say whose they are, so any others in a guest's turn are an owner's. */
  #unnamedIn({ person }: Turn): string {
    if (!person) return AUTOMATION[this.language];
    return person.owner ? person.name : OWNER[this.language];
  }

  /** People choose their own names, so a guest's is marked, ahead of anything that it could hold. */
  #name({ name, owner }: Speaker): string {
    return owner ? name : `${GUEST[this.language]} · ${revealed(name)}`;
  }

  #said(id: string, at: number, said: Utterance[], speaker: string): Item[] {
    return said.map(({ who, text, files }, index) => ({
      ...{ kind: 'said', id: `${id}-${index}`, at, text },
      who: who ? this.#name(who) : speaker,
      files: files.flatMap((name) => this.deps.files.inSession(this.session, `input/${name}`) ?? []),
    }));
  }

  #unheard(at: number): Item[] {
    const waiting = this.deps.transcript.unheard(this.session.id);
    return waiting.flatMap(({ id, name, said }) => this.#said(`mail-${id}`, at, said, name));
  }

  #subtasks(turn: Turn, call: { id: number }, at: number): Item[] {
    const { turns, progress } = this.deps;
    const begun = turns.subtasksOf(turn.id).filter(({ callId }) => callId === call.id);
    if (begun.length === 0) return [];
    return [
      { kind: 'note', id: `subtasks-${call.id}`, at, text: progress.subtaskList(begun)[this.language], actions: [] },
    ];
  }

  #fallback(turn: Turn, at: number): Item[] {
    const said = this.deps.notes.setbacksOf(turn.id).map((note) => this.#note(note));
    if (said.length > 0 || turn.state !== 'ended' || turn.outcome !== 'failed') return said;
    // The message itself has been pruned.
    return [{ kind: 'note', id: `failure-${turn.id}`, at, text: plain(turn.answer.split('\n')[0] ?? ''), actions: [] }];
  }

  #note(note: Note): Item {
    const where = { id: `note-${note.id}`, at: note.at };
    const file = this.deps.files.kept(note.sentAs ?? '');
    if (file) return { kind: 'file', ...where, file };
    return {
      kind: 'note',
      ...where,
      text: wordsOf(note, this.language),
      actions: actionsOf(note.message.buttons, this.language),
    };
  }
}

// What a chat shows while a turn works: typing, the reply as it is written, and a line for each call or subtask.
import { clipped, duration } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { MessageText } from '../../outbox/message.ts';
import type { Call, CallState } from '../calls/call.ts';
import type { AgentStores } from '../stores.ts';
import { policyOf } from './turn-policy.ts';
import type { Turn } from './turns.ts';

/** A reply that comes sooner than these needs no typing mark or preview, which saves a call to the platform. */
const TYPING_AFTER_MS = 250;
const PREVIEW_EVERY_MS = 700;
const TYPING_EVERY_MS = 4500;
const MAX_LINES = 12;

// biome-ignore format: a table
const ICONS: Record<CallState, string> = {
  planned: '▫️', waiting: '🔐', approved: '▫️', running: '⏳', delegated: '⏳', done: '✅', failed: '❌',
  unknown: '❔', refused: '🚫', denied: '🚫', expired: '⌛', void: '⏹',
};

export interface Preview {
  append(delta: string): void;
  /** Begins again from nothing, showing `status` meanwhile. */
  restart(status: Text): void;
  close(): void;
}

type Dependencies = Pick<AgentStores, 'outbox' | 'calls' | 'chatSessions' | 'turns' | 'events' | 'maskUnfinished'>;

export class Progress {
  readonly #drafts = new Map<number, MessageText>();
  readonly #typing = new Map<number, NodeJS.Timeout>();

  constructor(private readonly deps: Dependencies) {}

  working(turn: Turn): void {
    const { sessionId, address } = turn;
    if (!policyOf(this.deps.turns.rootOf(turn)).typing) return;
    const show = (): void => {
      this.deps.events.emit('typing', address);
      this.#typing.set(sessionId, setTimeout(show, TYPING_EVERY_MS));
    };
    if (!this.#typing.has(sessionId)) this.#typing.set(sessionId, setTimeout(show, TYPING_AFTER_MS));
  }

  idle(sessionId: number): void {
    clearTimeout(this.#typing.get(sessionId));
    this.#typing.delete(sessionId);
  }

  /** Shows a reply as it streams in. It is an outbox row, so one left by a crash is still removed. */
  preview(turn: Turn, signal: AbortSignal): Preview {
    let text = '';
    let timer: NodeJS.Timeout | undefined;
    const put = (words: string | Text): void => {
      try {
        if (!signal.aborted && policyOf(turn).interactive)
          this.deps.outbox.put(previewKey(turn), turn.address, {
            text: words,
            tone: 'progress',
            draft: typeof words === 'string',
          });
      } catch {
        // A database that cannot be written is reported by the step, and a preview is not worth a crash.
      }
    };
    const draft = (words: MessageText): void => {
      if (signal.aborted || !policyOf(turn).interactive) return;
      this.#drafts.set(turn.id, words);
      this.deps.events.emit('draftChanged');
    };
    const close = (): void => {
      this.#drafts.delete(turn.id);
      clearTimeout(timer);
      timer = undefined;
    };
    const show = (): void => {
      timer = undefined;
      const safe = this.deps.maskUnfinished(text);
      if (safe.trim()) put(safe);
    };
    return {
      append: (delta) => {
        text += delta;
        draft(text);
        timer ??= setTimeout(show, PREVIEW_EVERY_MS);
      },
      restart: (status) => {
        close();
        text = '';
        draft(status);
        put(status);
      },
      close,
    };
  }

  /** The reply as far as it has been written, whether or not its chat can show that. */
  draft(turn: Turn): MessageText | undefined {
    const words = this.#drafts.get(turn.id);
    return typeof words === 'string' ? this.deps.maskUnfinished(words) : words;
  }

  dropPreview(turn: Turn): void {
    this.#drafts.delete(turn.id);
    this.deps.outbox.retract(previewKey(turn));
  }

  showCalls(turn: Turn): void {
    const { outbox, calls, chatSessions } = this.deps;
    if (policyOf(turn).replies === 'caller') this.#showSubtasks(turn);
    if (!policyOf(turn).interactive || !chatSessions.showsTools(turn.address)) return;
    const latest = calls.latest(turn.id, MAX_LINES + 1);
    const lines = latest.map((call, index) =>
      index === 0 && latest.length > MAX_LINES ? verbatim('⋯') : lineFor(call),
    );
    if (lines.length > 0) outbox.put(`calls:${turn.id}`, turn.address, { text: joined(lines), tone: 'progress' });
  }

  subtaskList(begun: Turn[]): Text {
    const latest = new Map(begun.map((turn) => [`${turn.callId} ${turn.sessionId}`, turn]));
    const all = [...latest.values()];
    const tally = `${all.filter(({ state }) => state === 'ended').length}/${all.length}`;
    const lines = all.slice(-MAX_LINES).map((turn) => subtaskLine(turn, this.deps.calls.unreported(turn.sessionId)));
    return joined([t(`**Subtasks** · ${tally}`, `**子任务** · ${tally}`), ...lines]);
  }

  /** One message for all the subtasks of a task, at any depth and in any round. */
  #showSubtasks(subtask: Turn): void {
    const { outbox, turns } = this.deps;
    const root = turns.rootOf(subtask);
    if (!policyOf(root).interactive) return;
    const begun = turns.subtasksOf(root.id);
    const text = this.subtaskList(begun);
    // Where nothing can be edited, the list goes once, as they start.
    const brief = begun.every(({ steps, state }) => steps === 0 && state !== 'ended') ? text : undefined;
    outbox.put(`subtasks:${root.id}`, root.address, { text, tone: 'progress', brief });
  }
}

function subtaskLine({ state, outcome, title, workedMs }: Turn, unreported: Call[]): Text {
  const name = plain(title);
  if (state === 'ended')
    return joined([verbatim(`${ICONS[outcome === 'stopped' ? 'void' : outcome]} ${name}`), duration(workedMs)], ' · ');
  return verbatim(`${unreported.some((call) => call.state === 'waiting') ? ICONS.waiting : ICONS.running} ${name}`);
}

function previewKey(turn: Turn): string {
  return `preview:${turn.id}`;
}

function lineFor({ state, tool, subject, tookMs }: Call): Text {
  const what = code(clipped(`${tool} ${subject.replace(/\s+/g, ' ')}`.trim(), 60));
  return joined([verbatim(`${ICONS[state]} ${what}`), tookMs !== undefined && duration(tookMs)], ' ');
}

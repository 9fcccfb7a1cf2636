// A session's history for display: without reasoning, image data or the notices to the model.
import type { Call } from '../agent/calls/call.ts';
import { type Block, messagesIn, textsOf, type UserMessage } from '../agent/sessions/said.ts';
import { lateCallIn, outputIn } from '../agent/stored-blocks.ts';
import type { Database } from '../store/database.ts';

const MAX_CACHED = 1000;
const OUTPUT_END_LENGTH = 2000;

export interface TranscriptEntry {
  id: number;
  turnId: number;
  at: number;
  messages: UserMessage[];
  reply: string;
  /** By the id that the model gave the call. A `late` output replaces an earlier "still pending" result. */
  outputs: Output[];
}

export interface Output {
  useId: string;
  text: string;
  late: boolean;
  /** Set if `text` is cut: the entry that has all of it. */
  wholeIn?: number;
}

export function truncateMiddle(text: string): string {
  if (text.length <= 2 * OUTPUT_END_LENGTH) return text;
  return `${text.slice(0, OUTPUT_END_LENGTH)}\n⋯\n${text.slice(-OUTPUT_END_LENGTH)}`.toWellFormed();
}

function outputsIn(blocks: Block[]): Output[] {
  const results = blocks.flatMap((block) =>
    block.type === 'result' ? [{ useId: block.callId, text: block.text, late: false }] : [],
  );
  const late = textsOf(blocks).flatMap((notice, index, texts) => {
    const useId = lateCallIn(notice);
    return useId ? [{ useId, text: outputIn(texts[index + 1] ?? '') ?? '', late: true }] : [];
  });
  return [...results, ...late];
}

function shortened(output: Output, entryId: number): Output {
  const text = truncateMiddle(output.text);
  return { ...output, text, wholeIn: text === output.text ? undefined : entryId };
}

export class Transcript {
  /** An entry never changes, and can hold megabytes of pictures, so each is read once. */
  readonly #cache = new Map<number, TranscriptEntry>();

  constructor(private readonly db: Database) {}

  /** The latest first. */
  before(sessionId: number, entryId: number, max: number): TranscriptEntry[] {
    return this.#entries('id < ? ORDER BY id DESC', sessionId, entryId, max);
  }

  /** The oldest first. */
  from(sessionId: number, entryId: number, max: number): TranscriptEntry[] {
    return this.#entries('id >= ? ORDER BY id', sessionId, entryId, max);
  }

  wholeOutput(entryId: number, { sessionId, useId }: Pick<Call, 'sessionId' | 'useId'>): string | undefined {
    const sql = 'SELECT blocks FROM history WHERE id = ? AND session_id = ?';
    const blocks = this.db.get<{ blocks: string }>(sql, entryId, sessionId)?.blocks ?? '[]';
    return outputsIn(JSON.parse(blocks)).findLast((output) => output.useId === useId)?.text;
  }

  /** Messages that wait in the mailbox and have not been sent to the model yet. */
  queuedMessages(sessionId: number): { id: number; name: string; messages: UserMessage[] }[] {
    return this.db
      .all<{ id: number; name: string; blocks: string }>(
        `SELECT id, person ->> 'name' AS name, blocks FROM mailbox WHERE session_id = ? AND person IS NOT NULL ORDER BY id`,
        sessionId,
      )
      .map(({ blocks, ...queued }) => ({ ...queued, messages: messagesIn(JSON.parse(blocks)) }));
  }

  #entries(condition: string, ...parameters: number[]): TranscriptEntry[] {
    if (this.#cache.size > MAX_CACHED) this.#cache.clear();
    return this.db
      .all<{ id: number }>(`SELECT id FROM history WHERE session_id = ? AND ${condition} LIMIT ?`, ...parameters)
      .flatMap(({ id }) => this.#cache.get(id) ?? this.#load(id));
  }

  #load(id: number): TranscriptEntry[] {
    return this.db
      .all<{ turnId: number; at: number; role: string; messagesFrom: number | null; stored: string }>(
        'SELECT turn_id AS turnId, created_at AS at, role, mail_from AS messagesFrom, blocks AS stored FROM history WHERE id = ?',
        id,
      )
      .map(({ turnId, at, role, messagesFrom, stored }) => {
        const blocks: Block[] = JSON.parse(stored);
        const messages = messagesFrom === null ? [] : messagesIn(blocks.slice(messagesFrom));
        const reply = role === 'assistant' ? textsOf(blocks).join('\n\n').trim() : '';
        const entry = {
          id,
          turnId,
          at,
          messages,
          reply,
          outputs: role === 'user' ? outputsIn(blocks).map((output) => shortened(output, id)) : [],
        };
        this.#cache.set(id, entry);
        return entry;
      });
  }
}

// A session's history as a person would tell it: without reasoning, pictures' bytes or the notices to the model.
import { basename } from 'node:path';
import { NOTICE_TAG } from '../agent/blocks.ts';
import type { AssistantBlock, UserBlock } from '../agent/models/contract.ts';
import { filePathIn, lateCallIn, outputIn, quoteIn, type Speaker, senderIn } from '../agent/stored-blocks.ts';
import type { Database } from '../store/database.ts';

const MAX_REMEMBERED = 1000;
const OUTPUT_ENDS = 2000;

export interface Utterance {
  /** Named only in a group, or if a guest. */
  who?: Speaker;
  text: string;
  /** Their names in `input/`. */
  files: string[];
}

export interface Passage {
  id: number;
  turnId: number;
  at: number;
  said: Utterance[];
  reply: string;
  /** By the id that the model gave the call. `late` ones replace a word that it was pending. */
  outputs: { useId: string; text: string; late: boolean }[];
}

type Block = UserBlock | AssistantBlock;

export function bothEnds(text: string): string {
  if (text.length <= 2 * OUTPUT_ENDS) return text;
  return `${text.slice(0, OUTPUT_ENDS)}\n⋯\n${text.slice(-OUTPUT_ENDS)}`.toWellFormed();
}

function textsOf(blocks: Block[]): string[] {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : []));
}

/** A letter is who it is from, what it quotes, its files, and last its words. */
function utterancesIn(mail: Block[]): Utterance[] {
  const all: Utterance[] = [];
  let current: Utterance = { text: '', files: [] };
  const finish = (): void => {
    if (current.text || current.files.length > 0) all.push(current);
    current = { text: '', files: [] };
  };
  for (const text of textsOf(mail)) {
    const [who, path, quote] = [senderIn(text), filePathIn(text), quoteIn(text)];
    if (who) {
      finish();
      current.who = who;
    } else if (path) current.files.push(basename(path));
    else if (quote) current.text += `${quote}\n\n`;
    else if (!text.startsWith(`<${NOTICE_TAG}>`) && outputIn(text) === undefined) {
      current.text += text;
      finish();
    }
  }
  finish();
  return all;
}

function outputsIn(blocks: Block[]): Passage['outputs'] {
  const results = blocks.flatMap((block) =>
    block.type === 'result' ? [{ useId: block.callId, text: bothEnds(block.text), late: false }] : [],
  );
  const late = textsOf(blocks).flatMap((notice, index, texts) => {
    const useId = lateCallIn(notice);
    return useId ? [{ useId, text: bothEnds(outputIn(texts[index + 1] ?? '') ?? ''), late: true }] : [];
  });
  return [...results, ...late];
}

export class Transcript {
  /** An entry never changes, and can hold megabytes of pictures, so each is read once. */
  readonly #read = new Map<number, Passage>();

  constructor(private readonly db: Database) {}

  /** The latest first. */
  before(sessionId: number, entryId: number, most: number): Passage[] {
    return this.#passages('id < ? ORDER BY id DESC', sessionId, entryId, most);
  }

  /** The oldest first. */
  from(sessionId: number, entryId: number, most: number): Passage[] {
    return this.#passages('id >= ? ORDER BY id', sessionId, entryId, most);
  }

  /** What has been said that the model has not heard yet. */
  unheard(sessionId: number): { id: number; name: string; said: Utterance[] }[] {
    return this.db
      .all<{ id: number; name: string; blocks: string }>(
        `SELECT id, person ->> 'name' AS name, blocks FROM mailbox WHERE session_id = ? AND person IS NOT NULL ORDER BY id`,
        sessionId,
      )
      .map(({ blocks, ...mail }) => ({ ...mail, said: utterancesIn(JSON.parse(blocks)) }));
  }

  #passages(which: string, ...parameters: number[]): Passage[] {
    if (this.#read.size > MAX_REMEMBERED) this.#read.clear();
    return this.db
      .all<{ id: number }>(`SELECT id FROM history WHERE session_id = ? AND ${which} LIMIT ?`, ...parameters)
      .flatMap(({ id }) => this.#read.get(id) ?? this.#load(id));
  }

  #load(id: number): Passage[] {
    return this.db
      .all<{ turnId: number; at: number; role: string; messagesFrom: number | null; stored: string }>(
        'SELECT turn_id AS turnId, created_at AS at, role, mail_from AS messagesFrom, blocks AS stored FROM history WHERE id = ?',
        id,
      )
      .map(({ turnId, at, role, messagesFrom, stored }) => {
        const blocks: Block[] = JSON.parse(stored);
        const said = messagesFrom === null ? [] : utterancesIn(blocks.slice(messagesFrom));
        const reply = role === 'assistant' ? textsOf(blocks).join('\n\n').trim() : '';
        const passage = { id, turnId, at, said, reply, outputs: role === 'user' ? outputsIn(blocks) : [] };
        this.#read.set(id, passage);
        return passage;
      });
  }
}

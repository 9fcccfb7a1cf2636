// What people and the model said, read back from stored blocks: no reasoning, image data, results or notices.
import { basename } from 'node:path';
import { NOTICE_TAG } from '../blocks.ts';
import type { AssistantBlock, UserBlock } from '../models/contract.ts';
import { filePathIn, outputIn, quoteIn, type Speaker, senderIn } from '../stored-blocks.ts';

export type Block = UserBlock | AssistantBlock;

export interface UserMessage {
  /** Set only in a group, for a guest, or for someone who joined another's turn. */
  who?: Speaker;
  text: string;
  /** Their names in `input/`. */
  files: string[];
}

export function textsOf(blocks: Block[]): string[] {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : []));
}

/** Each message is stored as blocks in this order: its sender, its quote, its files, its text. */
export function messagesIn(blocks: Block[]): UserMessage[] {
  const all: UserMessage[] = [];
  let current: UserMessage = { text: '', files: [] };
  const finish = (): void => {
    if (current.text || current.files.length > 0) all.push(current);
    current = { text: '', files: [] };
  };
  for (const text of textsOf(blocks)) {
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

/** All that was said in one entry of a history, with the names of the files that came with it. */
export function spokenText({
  role,
  blocks,
  messagesFrom,
}: {
  role: string;
  blocks: Block[];
  messagesFrom: number | null;
}): string {
  if (role === 'assistant') return textsOf(blocks).join('\n\n').trim();
  const messages = messagesFrom === null ? [] : messagesIn(blocks.slice(messagesFrom));
  return messages
    .flatMap(({ text, files }) => [...files, text])
    .join('\n')
    .trim();
}

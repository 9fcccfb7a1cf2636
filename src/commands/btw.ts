// `/btw`: a side question, which leaves the task in hand alone.
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { lateOutput, notice, quoted, words } from '../agent/blocks.ts';
import type { UserBlock } from '../agent/models/contract.ts';
import { clipped } from '../i18n/format.ts';
import { code } from '../i18n/markdown.ts';
import { t } from '../i18n/text.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import type { CommandParts } from './parts.ts';

const SIDE_QUESTION = `A side question follows. Answer it briefly from what you know so far. You have no tools for it, and \
neither it nor your answer stays in the conversation.`;
const USAGE = t(
  'Add a side question, which leaves the task in hand alone: `/btw what does that flag do?`',
  '请加上要顺便问的问题，它不会打断当前任务。例如：`/btw 这个参数是什么意思？`',
);
/** For the text of all its files together. */
const MAX_FILES_LENGTH = 40_000;

export function btwCommand({ children, gate, mask }: Pick<CommandParts, 'children' | 'gate' | 'mask'>): Command {
  const ask = ({ args, session, chat, person }: Invocation, attached: UserBlock[]): undefined => {
    children.fork(session, 'aside', {
      address: chat,
      person,
      title: clipped(args, 40),
      blocks: [notice(SIDE_QUESTION), ...attached, words(args)],
    });
  };

  /** A side question has no tools, so it is given the file's content. */
  const contentOf = async (path: string, room: number): Promise<UserBlock[]> => {
    const { previewOf } = await import('../documents/preview.ts');
    const name = basename(path);
    const { text, isCut, images } = await previewOf({ name, data: await readFile(path) }, room);
    const what = isCut ? 'Only its start follows' : text || images.length > 0 ? 'It follows' : 'It cannot be read';
    return [
      notice(`The file ${quoted(name)} came with the question. ${what}.`),
      ...(text ? [lateOutput(gate.secrets.mask(mask(text)))] : []),
      ...images.map((image): UserBlock => ({ type: 'image', ...image })),
    ];
  };

  const run = (invocation: Invocation): Reply => {
    const { args, files } = invocation;
    if (!args) return { text: USAGE };
    if (files.length === 0) return ask(invocation, []);
    return {
      later: async () => {
        const attached: UserBlock[] = [];
        for (const path of files)
          attached.push(...(await contentOf(path, Math.floor(MAX_FILES_LENGTH / files.length))));
        ask(invocation, attached);
        const names = files.map((path) => code(basename(path)));
        return { text: t(`📎 Asked with ${names.join(', ')}`, `📎 已附上 ${names.join('、')}`), tone: 'remark' };
      },
    };
  };

  return { name: 'btw', summary: t('Ask a side question', '顺便问个问题，不打断任务'), takesFiles: true, run };
}

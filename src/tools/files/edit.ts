import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { MASK } from '../../i18n/mask.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { type CallContext, defineTool, type Plan, type Tool } from '../contract.ts';
import { MAX_WHOLE_BYTES, pathInput, resolvePath } from './disk.ts';
import { lineAt, spliced, withLf } from './line-ends.ts';
import { closestDifference, nearMatches, quotedPair, respelled } from './near-match.ts';
import { occurrences } from './occurrences.ts';
import { fileProblem, MISSING } from './problems.ts';
import { changeTo, draftOf, MASKED, type TextChange, textFile } from './text-change.ts';
import { encodingInput } from './text-encoding.ts';
import type { Draft, Writer } from './writer.ts';

const MAX_EDITS = 64;
const MAX_BATCH_BYTES = 4 * MAX_WHOLE_BYTES;

const editInput = z.object({
  path: pathInput,
  old_text: z.string().min(1),
  new_text: z.string(),
  encoding: encodingInput,
});
type Edit = z.infer<typeof editInput>;

const NO_MATCH = t(
  'does not contain old_text. Read the file, and copy the text exactly, spaces included.',
  '中找不到 old_text。请先读取文件，再连同空格原样复制。',
);
const DAMAGED = t(
  'has bytes that are not valid in its encoding, and an edit would lose them. Pass the right `encoding`, or use a command.',
  '含有不符合其编码的字节，编辑会丢失它们。请用 `encoding` 指定正确的编码，或改用命令处理。',
);
const BATCH_TOO_BIG = t(
  `These files come to over ${size(MAX_BATCH_BYTES)}. Edit fewer at a time.`,
  `这些文件合计超过 ${size(MAX_BATCH_BYTES)}，请分批编辑。`,
);

function severalMatches(text: string, first: number, second: number): Text {
  const [a, b] = [first, second].map((index) => lineAt(text, index));
  return t(
    `contains old_text more than once, first on lines ${a} and ${b}. Include more of the text around it.`,
    `中有多处 old_text（最先在第 ${a} 行和第 ${b} 行）。请多带一些上下文。`,
  );
}

/** This is told with no card, so it quotes only a file that could be read with none. */
function noMatch(text: string, wanted: string, path: string, context: CallContext): Text {
  if (wanted.includes(MASK)) return MASKED;
  const mayQuote = !context.isSecret(path) && !context.isHidden(path) && context.allows({ kind: 'read', path });
  const difference = mayQuote && closestDifference(context.mask(text), wanted);
  if (!difference) return NO_MATCH;
  const [has, given] = quotedPair(difference.inFile, difference.wanted);
  return t(
    `does not contain old_text. The closest text differs on line ${difference.line}, which is ${has} where old_text has ${given}.`,
    `中找不到 old_text。最接近的内容在第 ${difference.line} 行有出入：文件中是 ${has}，old_text 中是 ${given}。`,
  );
}

/** The edited text and what the model should know about it, or why the edit does not fit. */
async function applyEdit(
  text: string,
  edit: Edit,
  context: CallContext,
): Promise<{ text: string; note?: string } | Text> {
  const plain = withLf(text);
  const wanted = edit.old_text.replaceAll('\r\n', '\n');
  const [start, again] = occurrences(plain, wanted);
  if (start !== undefined && again !== undefined) return severalMatches(plain, start, again);
  if (start !== undefined) return { text: spliced(text, start, start + wanted.length, edit.new_text) };
  const [near, other] = nearMatches(plain, wanted);
  if (near && other) return severalMatches(plain, near.start, other.start);
  const replacement = near && (await respelled(plain, near, wanted, edit.new_text.replaceAll('\r\n', '\n')));
  if (!near || replacement === undefined) return noMatch(plain, wanted, edit.path, context);
  const note = `At line ${lineAt(plain, near.start)}, old_text differed in spaces or quotes. The file's own were kept.`;
  return { text: spliced(text, near.start, near.end, replacement), note };
}

/** Applies, in order, those of `edits` that are for `path`. */
async function editedFile(path: string, edits: Edit[], writer: Writer, context: CallContext): Promise<TextChange> {
  const own = edits.filter((edit) => edit.path === path);
  const file = textFile(path, writer.target(path, context), own.find((edit) => edit.encoding)?.encoding);
  if (!file.old) throw fileProblem(path, MISSING);
  if (file.damaged) throw fileProblem(path, DAMAGED);
  let { text } = file;
  const notes: string[] = [];
  for (const [index, edit] of edits.entries()) {
    if (edit.path !== path) continue;
    await yieldIfDue();
    const result = await applyEdit(text, edit, context);
    if (!('text' in result)) throw fileProblem(edits.length > 1 ? `edits[${index}]: ${path}` : path, result);
    text = result.text;
    if (result.note) notes.push(result.note);
  }
  await yieldIfDue();
  const joined = (side: 'old_text' | 'new_text'): string => own.map((edit) => `${edit[side]}\n`).join('');
  return { ...(await changeTo(file, text, { before: joined('old_text'), after: joined('new_text') }, context)), notes };
}

function planEdits(inputs: Edit[], writer: Writer, context: CallContext): Plan {
  const edits = inputs.map((edit) => ({ ...edit, path: resolvePath(edit.path, context) }));
  const paths = [...new Set(edits.map((edit) => edit.path))];
  const prepare = async (): Promise<Draft> => {
    const changes: TextChange[] = [];
    for (const path of paths) {
      await yieldIfDue();
      changes.push(await editedFile(path, edits, writer, context));
      if (changes.reduce((sum, { old }) => sum + (old?.size ?? 0), 0) > MAX_BATCH_BYTES)
        throw new Problem(BATCH_TOO_BIG);
    }
    return draftOf(changes);
  };
  return {
    title:
      paths.length > 1 ? t(`Edit ${paths.length} files`, `修改 ${paths.length} 个文件`) : t('Edit a file', '修改文件'),
    subject: paths.map((path) => tildePath(path)).join(', '),
    effects: paths.map((path) => ({ kind: 'write', path })),
    ...writer.steps(context, prepare),
  };
}

export function editFileTool(writer: Writer): Tool {
  return defineTool({
    name: 'edit_file',
    description: 'Replace old_text, which must occur exactly once in the file, with new_text.',
    input: editInput,
    listed: true,
    covers: t('any single edit of a file in scope', '在可用文件夹中修改单个文件'),
    editable: 'path',
    plan: (edit, context) => planEdits([edit], writer, context),
  });
}

export function editFilesTool(writer: Writer): Tool {
  return defineTool({
    name: 'edit_files',
    description: `Make up to ${MAX_EDITS} edits like edit_file, in order, in one or more files: one approval, all or nothing.`,
    input: z.object({ edits: z.array(editInput).min(1).max(MAX_EDITS) }),
    listed: true,
    keywords: 'batch multiple several replace refactor patch 批量 多个 文件 编辑 修改 替换 重构',
    covers: t('any batch of edits to files in scope', '在可用文件夹中批量修改文件'),
    plan: ({ edits }, context) => planEdits(edits, writer, context),
  });
}

// A change to a text file: from its bytes to text, and from the new text to bytes and a card.

import { documentFormat } from '../../documents/formats.ts';
import { oversize, size } from '../../i18n/format.ts';
import { code, revealed } from '../../i18n/markdown.ts';
import { MASK, type Mask } from '../../i18n/mask.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { decode, type Encoding, encode, exactEncoding, UTF8 } from '../../system/encoding.ts';
import { isWithin, tildePath } from '../../system/paths.ts';
import type { CallContext } from '../contract.ts';
import { type Diff, diffOf } from './diff.ts';
import { MAX_WHOLE_BYTES, type Snapshot } from './disk.ts';
import type { Write } from './journal.ts';
import { fileProblem } from './problems.ts';
import { encodingFor, requireNoDoubt, requireNoMixing } from './text-encoding.ts';
import type { Draft } from './writer.ts';

export interface TextFile {
  path: string;
  old: Snapshot | undefined;
  text: string;
  encoding: Encoding;
  /** Some of its bytes are not valid in its encoding, so `text` does not hold all of it. */
  damaged: boolean;
}

/** `omission` says what the diff leaves out. `notes` are for the model. */
export type TextChange = Write & { diff: Diff; omission?: Text; conversion?: Text; notes?: string[] };

/** A file that is not there yet is empty, and UTF-8. */
export function textFile(path: string, old: Snapshot | undefined, encodingName?: string): TextFile {
  if (!old) return { path, old, text: '', encoding: UTF8, damaged: false };
  if (!old.whole) {
    const [actual, limit] = [oversize(old.size), size(MAX_WHOLE_BYTES)];
    throw fileProblem(
      path,
      t(
        `is ${actual}, and only files up to ${limit} can be changed this way. Use a command.`,
        `有 ${actual}，超过了 ${limit} 的编辑上限，请改用命令处理。`,
      ),
    );
  }
  // A mail is text, although it is read as a document.
  const isDocument = (documentFormat(path, old.bytes) ?? 'mail') !== 'mail';
  const detected = isDocument ? undefined : encodingFor(old.bytes, encodingName);
  if (!detected) {
    throw fileProblem(
      path,
      t(
        'is not a text file, and text would ruin it. Write to another path.',
        '不是文本文件，写入文本会损坏它。请换一个路径。',
      ),
    );
  }
  if (encodingName) requireNoMixing(path, old.bytes, detected);
  const text = decode(old.bytes, detected);
  const exact = exactEncoding(text, old.bytes, detected);
  return { path, old, text, encoding: exact ?? detected, damaged: !exact };
}

function unencodable({ path, encoding }: TextFile, text: string): Error {
  let character = '';
  for (character of new Set(text)) if (!encode(character, encoding)) break;
  const shown = revealed(character);
  return fileProblem(
    path,
    t(
      `is in ${encoding.charset}, which cannot hold "${shown}". Leave that out, or convert the file with write_file's \`encoding\`.`,
      `的编码是 ${encoding.charset}，无法保存“${shown}”。请去掉该字符，或用 write_file 的 \`encoding\` 转换编码。`,
    ),
  );
}

export const MASKED = t(
  `holds a secret that the agent sees only as ${MASK}. Edit the text around it, and leave that part out.`,
  `含有密钥，助手只能看到 ${MASK}。请只修改它前后的内容，不要带上这一段。`,
);

/** A model that writes back what it read would put the mask where the secret was, and the masked diff would hide that. */
function losesSecret(old: string, next: string, mask: Mask): boolean {
  return next.includes(MASK) && next.split(MASK).length > old.split(MASK).length && mask(old) !== old;
}

/** A card is shown before approval, so it must not quote a secret file, or show a guest a file outside their scope. */
function mayShow(path: string, { isSecret, audience, scope }: CallContext): boolean {
  return !isSecret(path) && (audience !== 'guest' || scope.some((folder) => isWithin(path, folder.path)));
}

const NOT_SHOWN = t('The rest of the file is not shown.', '文件的其余内容不在此显示。');

function replacesAll({ text }: TextFile): Text {
  const lines = text.trimEnd().split('\n').length;
  return t(
    `⚠️ It replaces all ${lines} lines of the file, which are not shown.`,
    `⚠️ 将替换文件现有的全部 ${lines} 行，这些内容不在此显示。`,
  );
}

/** `requested` is the change as the model wrote it. The card shows that if the file's content must not be shown. */
export async function changeTo(
  file: TextFile,
  text: string,
  requested: { before: string; after: string },
  context: CallContext,
): Promise<TextChange> {
  const { mask } = context;
  if (losesSecret(file.text, text, mask)) throw fileProblem(file.path, MASKED);
  const content = encode(text, file.encoding);
  requireNoDoubt(file.path, file.encoding, [file.old?.bytes ?? [], content ?? []].flat());
  if (!content) throw unencodable(file, text);
  const isHidden = !!file.text && !mayShow(file.path, context);
  const { before, after } = isHidden ? requested : { before: file.text, after: text };
  const omission = isHidden ? (before ? NOT_SHOWN : replacesAll(file)) : undefined;
  return { path: file.path, old: file.old, content, omission, diff: await diffOf(before, after, mask) };
}

function lineCounts({ added, removed }: Diff): string {
  return `+${added} −${removed}`;
}

const NO_CHANGE = t(
  'already has this text, so there is nothing to change. Its line ends are always kept: a command can convert them.',
  '已经是这些内容，无需修改。换行符总会保持原样，如需转换请用命令。',
);

export function draftOf(changes: TextChange[]): Draft {
  const same = ({ old, content }: TextChange): boolean => Buffer.isBuffer(content) && !!old?.bytes.equals(content);
  if (changes.every(same)) throw fileProblem(changes.map(({ path }) => path).join(', '), NO_CHANGE);
  const heading = (path: string): string =>
    changes.length > 1 ? `=== ${tildePath(path).replaceAll('\n', '\\n')}\n` : '';
  const text = changes.map(({ path, diff }) => heading(path) + diff.text).join('\n\n');
  const lines = changes.map(({ path, diff }) => verbatim(`${code(tildePath(path))} ${lineCounts(diff)}`));
  lines.push(...new Set(changes.flatMap(({ omission, conversion }) => [omission ?? [], conversion ?? []].flat())));
  return {
    writes: changes,
    preview: text ? { lines, block: { language: 'diff', text } } : { lines },
    report: changes
      .flatMap(({ path, old, diff, conversion, notes = [] }) =>
        [`${old ? 'Changed' : 'Created'} ${path} (${lineCounts(diff)})`, conversion?.en ?? [], notes].flat(),
      )
      .join('\n'),
  };
}

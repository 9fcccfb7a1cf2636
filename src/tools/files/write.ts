import { existsSync } from 'node:fs';
import { z } from 'zod';
import { type Text, t } from '../../i18n/text.ts';
import { decode } from '../../system/encoding.ts';
import { tildePath } from '../../system/paths.ts';
import { defineTool, type Tool } from '../contract.ts';
import { pathInput, resolvePath } from './disk.ts';
import { withLineEndsOf } from './line-ends.ts';
import { fileProblem } from './problems.ts';
import { changeTo, draftOf, type TextFile, textFile } from './text-change.ts';
import { encodingInput, requireEncoding } from './text-encoding.ts';
import type { Writer } from './writer.ts';

/** The file, to be written in the named encoding. If the detector had not ruled that out, it is the file's own. */
function inEncoding(file: TextFile, name: string): { file: TextFile; conversion?: Text } {
  const encoding = requireEncoding(name);
  const [from, to] = [file.encoding.charset, encoding.charset];
  if (from === to) return { file: { ...file, encoding: { charset: to, bom: file.encoding.bom || encoding.bom } } };
  if (!file.old) return { file: { ...file, encoding } };
  if (file.encoding.rivals?.includes(to))
    return { file: { ...file, encoding, text: decode(file.old.bytes, encoding) } };
  const conversion = t(`The encoding changes from ${from} to ${to}.`, `编码将从 ${from} 改为 ${to}。`);
  return { file: { ...file, encoding }, conversion };
}

export function writeFileTool(writer: Writer): Tool {
  return defineTool({
    name: 'write_file',
    description: 'Create or replace a text file, making its folders. Keeps its line ends and, by default, encoding.',
    input: z.object({ path: pathInput, content: z.string(), encoding: encodingInput }),
    listed: true,
    covers: t('any writing of a whole file in scope', '在可用文件夹中写入文件'),
    editable: 'path',
    plan(input, context) {
      if (input.path.endsWith('/')) {
        throw fileProblem(input.path, t('names a folder. Add a file name.', '是文件夹路径，请加上文件名。'));
      }
      const path = resolvePath(input.path, context);
      return {
        title: existsSync(path) ? t('Overwrite a file', '覆盖文件') : t('Create a file', '新建文件'),
        subject: tildePath(path),
        effects: [{ kind: 'write', path }],
        ...writer.steps(context, async () => {
          const found = textFile(path, writer.target(path, context));
          const { file, conversion } = input.encoding ? inEncoding(found, input.encoding) : { file: found };
          const content = file.encoding.bom ? input.content.replace(/^\ufeff/, '') : input.content;
          const change = await changeTo(
            file,
            withLineEndsOf(file.text, content),
            { before: '', after: content },
            context,
          );
          return draftOf([{ ...change, conversion }]);
        }),
      };
    },
  });
}

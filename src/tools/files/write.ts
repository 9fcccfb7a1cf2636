import { existsSync } from 'node:fs';
import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { defineTool, type Tool } from '../contract.ts';
import { pathInput, resolvePath } from './disk.ts';
import { withLineEndsOf } from './line-ends.ts';
import { fileProblem } from './problems.ts';
import { changeTo, draftOf, textFile } from './text-change.ts';
import type { Writer } from './writer.ts';

export function writeFileTool(writer: Writer): Tool {
  return defineTool({
    name: 'write_file',
    description: 'Create or replace a text file, making its folders. Keeps its encoding and line ends.',
    input: z.object({ path: pathInput, content: z.string() }),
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
          const file = await textFile(path, writer.target(path, context));
          const content = file.encoding.bom ? input.content.replace(/^\ufeff/, '') : input.content;
          return draftOf([
            await changeTo(file, withLineEndsOf(file.text, content), { before: '', after: content }, context),
          ]);
        }),
      };
    },
  });
}

import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../../tools/contract.ts';
import { pathInput, resolvePath } from '../../tools/files/disk.ts';
import { pathLine } from '../../tools/files/folders.ts';
import { withFileProblems } from '../../tools/files/problems.ts';
import type { Line, Mode } from './contract.ts';
import type { Picture } from './picture.ts';
import { noReaderError, ocrOf, type ReaderDependencies } from './readers.ts';
import { visionModelFor } from './vision-model.ts';

const withBoxes = (lines: Line[]): string => lines.map(({ text, box }) => `[${box.join(',')}] ${text}`).join('\n');

async function read(
  deps: ReaderDependencies,
  context: CallContext,
  picture: Picture,
  mode: Mode,
  signal: AbortSignal,
): Promise<{ by: string; text: string }> {
  const { reader } = deps.config().vision;
  const model = reader === 'auto' || reader === 'model' ? visionModelFor(deps, context) : undefined;
  if (model) {
    const { locateLines, transcribe } = await import('./by-model.ts');
    if (mode !== 'layout') return { by: model.label, text: await transcribe(model, picture, mode, signal) };
    return {
      by: `${model.label}, whose boxes are estimates`,
      text: withBoxes(await locateLines(model, picture, signal)),
    };
  }
  const ocr = ocrOf(deps);
  if (!ocr) throw noReaderError(deps);
  const { runOcr } = await import('./by-ocr.ts');
  const { lines, table } = await runOcr(ocr, picture, { do: mode === 'table' ? 'table' : 'lines' }, signal);
  const forms = { table, layout: withBoxes(lines), text: lines.map(({ text }) => text).join('\n') };
  return { by: `${ocr.service ? 'the OCR service' : 'local OCR'}, which can misread`, text: forms[mode] };
}

export function readImage(deps: ReaderDependencies): Tool {
  return defineTool({
    name: 'read_image',
    description:
      'Read the text in a png, jpg, webp, heic, bmp or tif of up to 20 MB, even if you cannot see pictures. mode: text; layout (each line with its box); table (HTML with merged cells). part: a picture inside a document, such as a scanned page, as read_file names it.',
    keywords: 'ocr photo picture screenshot scan receipt recognize 图片 照片 截图 扫描 识别 文字 表格 发票',
    input: z.object({
      path: pathInput,
      part: z.string().optional(),
      mode: z.enum(['text', 'layout', 'table']).default('text'),
    }),
    editable: 'path',
    plan({ path: given, part, mode }, context) {
      const path = resolvePath(given, context);
      return {
        title: t('Read a picture', '识别图片'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
        preview: () => ({ lines: [pathLine(path)] }),
        async run(signal) {
          const { openPicture } = await import('./picture.ts');
          const picture = await withFileProblems(path, () => openPicture(path, signal, part));
          const { by, text } = await read(deps, context, picture, mode, signal);
          const notes = [
            `${picture.width}×${picture.height} pixels, read by ${by}.`,
            picture.pages > 1 && `Only the first of its ${picture.pages} pages was read.`,
            mode === 'layout' && 'Boxes are [left,top,right,bottom] in the upright picture.',
          ];
          return { text: `[${notes.filter(Boolean).join(' ')}]\n${text || 'No text was found.'}` };
        },
      };
    },
  });
}

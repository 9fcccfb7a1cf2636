import type { DocumentFile } from '../../documents/contract.ts';
import type { FilePreview } from '../api.ts';

const MAX_LENGTH = 60_000;
const MAX_SVG_BYTES = 2 * 1024 * 1024;

export async function filePreview(file: DocumentFile): Promise<FilePreview> {
  // As a picture, an SVG runs no script and loads nothing.
  if (/\.svg$/i.test(file.name) && file.data.length <= MAX_SVG_BYTES)
    return {
      text: '',
      kind: 'text',
      isCut: false,
      pictures: [`data:image/svg+xml;base64,${file.data.toString('base64')}`],
    };
  const { previewOf } = await import('../../documents/preview.ts');
  const { text, isCut, images, isDocument } = await previewOf(file, MAX_LENGTH);
  return {
    text,
    isCut,
    kind: isDocument ? 'document' : /\.(md|markdown)$/i.test(file.name) ? 'markdown' : 'text',
    pictures: images.map(({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`),
  };
}

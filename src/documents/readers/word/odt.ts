import type { DocumentFile, Reading } from '../../contract.ts';
import { bodyOf, OdfText } from '../office/odf-text.ts';
import { OfficePackage } from '../office/package.ts';
import { withMargins } from '../office/story.ts';

export { extract } from '../office/package.ts';

const MARGINS: Record<string, string> = {
  header: 'Header',
  footer: 'Footer',
  'header-first': 'Header of the first page',
  'footer-first': 'Footer of the first page',
  'header-left': 'Header of even pages',
  'footer-left': 'Footer of even pages',
};

export async function read({ data }: DocumentFile): Promise<Reading> {
  const files = await OfficePackage.open(data);
  const body = bodyOf(files, 'text');
  const [content, pages] = [new OdfText(files, 'content.xml'), new OdfText(files, 'styles.xml')];
  const margins = (files.xml('styles.xml')?.all('master-page') ?? [])
    .flatMap((page) => page.children(...Object.keys(MARGINS)))
    .filter(({ attributes }) => attributes.display !== 'false')
    .map((margin) => ({ kind: MARGINS[margin.name] ?? '', text: pages.textOf([margin]) }));
  return { text: withMargins(content.textOf([body]), margins), parts: files.parts };
}

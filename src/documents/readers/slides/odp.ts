import type { DocumentFile, Reading } from '../../contract.ts';
import { bodyOf, OdfText } from '../office/odf-text.ts';
import { OfficePackage } from '../office/package.ts';
import type { XmlElement } from '../office/xml.ts';
import { type Slide, slidesText } from './slides.ts';

export { extract } from '../office/package.ts';

export async function read({ data }: DocumentFile): Promise<Reading> {
  const files = await OfficePackage.open(data);
  const body = bodyOf(files, 'presentation');
  const [content, designs] = [new OdfText(files, 'content.xml'), new OdfText(files, 'styles.xml')];
  const masters = files.xml('styles.xml')?.all('master-page') ?? [];
  const isTitle = ({ attributes }: XmlElement): number => Number(attributes.class === 'title');
  const slides = body.children('page').map((page): Slide => {
    const { attributes } = page;
    const master = masters.find((each) => each.attributes.name === attributes['master-page-name']);
    const margins = ['header', 'footer'].map(
      (kind) =>
        body.children(`${kind}-decl`).find((each) => each.attributes.name === attributes[`use-${kind}-name`])?.text ??
        '',
    );
    return {
      text: content.textOf(page.children().sort((a, b) => isTitle(b) - isTitle(a))),
      notes: content.textOf(page.child('notes')?.children()),
      template: [designs.textOf(master?.children().filter((shape) => !shape.attributes.class)), ...margins],
      hidden: content.styles.setting('drawing-page', attributes['style-name'], 'visibility') === 'hidden',
    };
  });
  return { text: slidesText(slides), parts: files.parts };
}
